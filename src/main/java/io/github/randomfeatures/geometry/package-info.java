/** Measures of class separation: certified hard margins, exact distances, mean widths and coverings. */
@NullMarked
package io.github.randomfeatures.geometry;

import org.jspecify.annotations.NullMarked;
