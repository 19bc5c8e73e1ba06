/** Listeners and their events. */
@NullMarked
package dev.keystamp.internal.engine.event;

import org.jspecify.annotations.NullMarked;
