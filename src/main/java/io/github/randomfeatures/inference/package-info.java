/** Thread-safe scoring of encoded rows, and the encoding of raw records. */
@NullMarked
package io.github.randomfeatures.inference;

import org.jspecify.annotations.NullMarked;
