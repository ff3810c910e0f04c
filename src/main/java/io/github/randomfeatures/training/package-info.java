/** The procedure that fits frozen layers and an output layer, on one machine or on any other backend. */
@NullMarked
package io.github.randomfeatures.training;

import org.jspecify.annotations.NullMarked;
