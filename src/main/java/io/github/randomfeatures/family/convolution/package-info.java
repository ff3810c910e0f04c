/** The family of random convolutions on images. */
@NullMarked
package io.github.randomfeatures.family.convolution;

import org.jspecify.annotations.NullMarked;
