/** Splits of rows into training and validation sets that keep related rows on one side. */
@NullMarked
package io.github.randomfeatures.validation;

import org.jspecify.annotations.NullMarked;
