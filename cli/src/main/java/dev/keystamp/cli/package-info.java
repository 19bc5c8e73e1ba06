/** The {@code keystamp} command. Its classes are not an API. */
@NullMarked
package dev.keystamp.cli;

import org.jspecify.annotations.NullMarked;
