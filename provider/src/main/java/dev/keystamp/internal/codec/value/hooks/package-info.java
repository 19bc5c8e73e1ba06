/** Runs a class's own {@code writeObject} and {@code readObject} against Kryo's streams. */
@NullMarked
package dev.keystamp.internal.codec.value.hooks;

import org.jspecify.annotations.NullMarked;
