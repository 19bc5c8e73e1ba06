/** Reads by key. */
@NullMarked
package dev.keystamp.internal.engine.read;

import org.jspecify.annotations.NullMarked;
