/**
 * Walks over a whole cache: the iterator, {@code removeAll}, and the sweeps that follow a clear.
 *
 * <p>A clear starts a new epoch, which hides all entries at once, and marks the control record as
 * littered. A sweep then deletes the hidden records and removes the mark, unless the epoch has
 * changed again. Redis can find a cache's keys only by looking at all keys of the node, so sweeps
 * in the background are rationed: see {@link dev.keystamp.internal.engine.scan.BackgroundSweeps}. A
 * walk that a caller waits for runs at full speed.
 */
@NullMarked
package dev.keystamp.internal.engine.scan;

import org.jspecify.annotations.NullMarked;
