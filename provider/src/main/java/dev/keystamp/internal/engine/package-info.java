/** The rules of every operation: read, decide, writer, expiry, commit, events, statistics. */
@NullMarked
package dev.keystamp.internal.engine;

import org.jspecify.annotations.NullMarked;
