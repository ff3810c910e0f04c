/** Sequences of frozen layers that run outside a DL4J network. */
@NullMarked
package io.github.randomfeatures.pipeline;

import org.jspecify.annotations.NullMarked;
