/** The entry points for fitting, monitoring, saving and serving networks that end in an SVM. */
@NullMarked
package io.github.randomfeatures.train;

import org.jspecify.annotations.NullMarked;
