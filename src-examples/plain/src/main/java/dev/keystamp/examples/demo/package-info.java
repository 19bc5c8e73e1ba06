/** What {@code scripts/demo} runs. It uses Keystamp's internals, so it is no model to copy. */
@NullMarked
package dev.keystamp.examples.demo;

import org.jspecify.annotations.NullMarked;
