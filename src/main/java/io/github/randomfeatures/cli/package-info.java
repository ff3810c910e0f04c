/** The {@code randfeat} commands: they parse, call the library and print. Not API. */
@NullMarked
package io.github.randomfeatures.cli;

import org.jspecify.annotations.NullMarked;
