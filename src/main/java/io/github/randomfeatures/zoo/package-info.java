/** Ready-made networks, and the pretrained ones that come in the jar. */
@NullMarked
package io.github.randomfeatures.zoo;

import org.jspecify.annotations.NullMarked;
