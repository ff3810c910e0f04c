/** Parsers for the numbers, dates and words in table cells. Not API. */
@NullMarked
package io.github.randomfeatures.internal.text;

import org.jspecify.annotations.NullMarked;
