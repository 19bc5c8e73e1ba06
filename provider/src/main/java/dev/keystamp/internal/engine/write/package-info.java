/**
 * Changes, from the decision to the commit. Every JCache method that writes is an {@code Intent},
 * and all pass through one order: read, decide, writer, expiry, commit, events, statistics.
 *
 * <p>An {@code Edit} is an intent on its way. Each try at it is a {@code Step}, which {@code
 * CommitOps} turns into an operation, and whose reply {@code Conclusions} turns into a {@code
 * Conclusion}: done, failed, or to be tried again.
 *
 * <ul>
 *   <li>If Redis can check the condition, the step is direct, and takes one round trip.
 *   <li>If it needs {@code equals} or a custom expiry policy, the entry is read first, and the
 *       commit names the version that was read.
 *   <li>If a processor or writer is to run, or a first try has lost a race, {@code LockedWrites}
 *       takes the key's lock. A step that has run the user's code is never tried again.
 * </ul>
 */
@NullMarked
package dev.keystamp.internal.engine.write;

import org.jspecify.annotations.NullMarked;
