/** The linear and dense ReLU families, which share one search over scalings, projections and neurons. */
@NullMarked
package io.github.randomfeatures.family.dense;

import org.jspecify.annotations.NullMarked;
