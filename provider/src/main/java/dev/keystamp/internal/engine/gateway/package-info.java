/** The way from the engine to the store, with what must surround every write. */
@NullMarked
package dev.keystamp.internal.engine.gateway;

import org.jspecify.annotations.NullMarked;
