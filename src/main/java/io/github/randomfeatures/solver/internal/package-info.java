/**
 * The algorithms behind {@link io.github.randomfeatures.solver.Svm}, for local and distributed rows. Not public API.
 */
@NullMarked
package io.github.randomfeatures.solver.internal;

import org.jspecify.annotations.NullMarked;
