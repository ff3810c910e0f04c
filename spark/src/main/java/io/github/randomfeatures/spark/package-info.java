/** Spark ML estimators and models that run the library's layers and solvers where the rows are. */
@NullMarked
package io.github.randomfeatures.spark;

import org.jspecify.annotations.NullMarked;
