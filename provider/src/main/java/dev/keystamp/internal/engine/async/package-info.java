/** Asynchronous calls. */
@NullMarked
package dev.keystamp.internal.engine.async;

import org.jspecify.annotations.NullMarked;
