/** Programs that use Keystamp without a framework. Each has a {@code main} of its own. */
@NullMarked
package dev.keystamp.examples;

import org.jspecify.annotations.NullMarked;
