/** Model selection: the choice of layers, loss and cost on validation rows, calibration, and the held-out estimate. */
@NullMarked
package io.github.randomfeatures.tuning;

import org.jspecify.annotations.NullMarked;
