/** Loads of what is missing. */
@NullMarked
package dev.keystamp.internal.engine.load;

import org.jspecify.annotations.NullMarked;
