/** Adapters for DL4J's networks, arrays and iterators. Not API. */
@NullMarked
package io.github.randomfeatures.internal.dl4j;

import org.jspecify.annotations.NullMarked;
