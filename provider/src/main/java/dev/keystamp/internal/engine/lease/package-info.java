/**
 * Leases on keys, and waiting for them.
 *
 * <p>A lease is a token and a deadline in its key's own record. A <em>lock</em> lets one processor
 * or writer run, and a load's lease lets one loader. Whatever replaces or evicts the record ends
 * the lease, and a commit names its token, so a holder that has outlived its lease stores nothing.
 * {@code Leases} renews each one while its holder works.
 *
 * <p>A commit that finds its token gone has to know why:
 *
 * <ol>
 *   <li>A's processor reads 1 under its lock, and A's JVM pauses.
 *   <li>The lock runs out. B takes it, reads 1, and stores 2.
 *   <li>A commits 2. If that counted as done, one increment would be lost in silence.
 * </ol>
 *
 * <p>So the commit brings the last deadline that Redis confirmed. Before it, nobody can have taken
 * the lock over; a blind write has voided it, and A's change counts as done just before that write.
 * After it, A's call fails.
 *
 * <p>A caller that finds a lease in its way marks it as awaited, and the script that ends such a
 * lease publishes the key. {@code WakeUps} subscribes before it asks again, or the message could
 * pass between the question and the subscription. A lease that runs out or is evicted sends none,
 * so waiters also look again five times a second.
 */
@NullMarked
package dev.keystamp.internal.engine.lease;

import org.jspecify.annotations.NullMarked;
