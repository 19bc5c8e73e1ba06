/**
 * Loads of what is missing.
 *
 * <h2>No replaced row is stored</h2>
 *
 * <p>A load puts a token into its key's record before it reads the source. Every write replaces the
 * record, so Redis stores the result only if the token is still there. A transaction's snapshot is
 * older than any token, so its loads name the time at which it began, and the journal decides.
 *
 * <h2>Nobody waits for much more than two loads</h2>
 *
 * <p>A caller that meets a token of this JVM's joins that {@code SharedLoad}, and gets a copy of
 * its result, or its failure. That is right even if a write then voids the load: the token was
 * there after the caller came, so that write overlaps the call. Two things can make a load outdated
 * and leave its token, namely the removal of a group and an old snapshot. Where either is possible,
 * the caller takes the result only if Redis does, and otherwise that of the next load, which began
 * after it came.
 *
 * <p>A caller that meets another JVM's token waits for it to go, and reads the result from Redis.
 * If there is none, it waits for no second JVM: it loads under whatever token is there by then, for
 * all callers of its own JVM.
 *
 * <p>Nobody waits for a held key, since its transaction may be the caller's own.
 *
 * <h2>A miss takes two round trips</h2>
 *
 * <p>They are the read and the token. The fill leaves without being awaited, and {@code
 * FillsInFlight} makes this JVM's next call on the key wait for its answer.
 */
@NullMarked
package dev.keystamp.internal.engine.load;

import org.jspecify.annotations.NullMarked;
