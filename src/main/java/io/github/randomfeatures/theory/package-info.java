/** The predictions of Dirksen et al. for random ReLU layers, and the corresponding measurements. */
@NullMarked
package io.github.randomfeatures.theory;

import org.jspecify.annotations.NullMarked;
