/** Seeded pseudorandom streams that are identical on every platform. */
@NullMarked
package io.github.randomfeatures.random;

import org.jspecify.annotations.NullMarked;
