/** Argument checks, number formats and atomic file writes. Not API. */
@NullMarked
package io.github.randomfeatures.internal;

import org.jspecify.annotations.NullMarked;
