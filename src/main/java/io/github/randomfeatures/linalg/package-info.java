/** Native and sparse matrices, BLAS calls, threads and memory limits, for code that extends the library. */
@NullMarked
package io.github.randomfeatures.linalg;

import org.jspecify.annotations.NullMarked;
