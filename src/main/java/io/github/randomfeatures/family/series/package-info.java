/** The model family for time series. */
@NullMarked
package io.github.randomfeatures.family.series;

import org.jspecify.annotations.NullMarked;
