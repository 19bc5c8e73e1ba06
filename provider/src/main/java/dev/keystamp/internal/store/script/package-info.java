/** Turns reads and operations into commands and script calls, and reads their replies. */
@NullMarked
package dev.keystamp.internal.store.script;

import org.jspecify.annotations.NullMarked;
