/** IDX, CSV, LIBSVM and image files, and DataVec records, as rows of numbers. Errors give the file and line. */
@NullMarked
package io.github.randomfeatures.io;

import org.jspecify.annotations.NullMarked;
