/** Labelled rows, what their columns mean, and synthetic sets. */
@NullMarked
package io.github.randomfeatures.data;

import org.jspecify.annotations.NullMarked;
