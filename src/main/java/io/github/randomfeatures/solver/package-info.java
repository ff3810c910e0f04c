/** The settings and results of linear SVMs and ridge regression, which are solved to a duality gap. */
@NullMarked
package io.github.randomfeatures.solver;

import org.jspecify.annotations.NullMarked;
