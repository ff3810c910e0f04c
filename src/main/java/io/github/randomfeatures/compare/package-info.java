/** Compares random with learned features by experiment. The entry point is {@link Comparison}. */
@NullMarked
package io.github.randomfeatures.compare;

import org.jspecify.annotations.NullMarked;
