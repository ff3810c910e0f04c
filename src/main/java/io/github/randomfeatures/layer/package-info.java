/** DL4J layers. Their class names and bean properties are the saved model format. */
@NullMarked
package io.github.randomfeatures.layer;

import org.jspecify.annotations.NullMarked;
