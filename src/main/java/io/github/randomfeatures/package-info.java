/** Frozen random ReLU layers, SVM output layers and certified margins for Deeplearning4j. */
@NullMarked
package io.github.randomfeatures;

import org.jspecify.annotations.NullMarked;
