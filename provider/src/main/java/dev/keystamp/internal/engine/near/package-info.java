/**
 * The near cache: copies in the JVM's own memory that no write can leave stale.
 *
 * <h2>The parts</h2>
 *
 * <p>A <em>holder</em> is a cache that keeps copies. It has a {@link
 * dev.keystamp.internal.engine.near.NearMembership} in each partition that it reads: a
 * subscription, and a place in the control record for ten minutes that only reads renew. Its
 * manager has one <em>lease</em> of a second for each Redis node, which all memberships on that
 * node share and name. So an idle manager costs a node one script and one {@code PING} every 300
 * ms, however many caches it has.
 *
 * <p>A copy is served while the {@link dev.keystamp.internal.engine.near.MembershipTerm} and the
 * {@link dev.keystamp.internal.engine.near.NodeLease} under which it began both last.
 *
 * <h2>A write</h2>
 *
 * <p>The script that commits publishes a numbered <em>announcement</em> and returns the members. A
 * holder drops what the announcement names, and acknowledges. The writer returns when each member
 * has acknowledged, has left, or has a lease that is over for good.
 *
 * <p>A writer that misses an acknowledgement looks at the lease's record in Redis. If its deadline
 * has passed, the same script marks it as lapsed. If the holder goes on renewing and does not
 * answer, or answers slowly again and again, the writer marks it as dropped and waits for the
 * deadline. A marked lease is never renewed, so the writer may then remove its members. The holder
 * learns of the mark at its next renewal, drops all copies from that node, and starts again with
 * another lease. A lapse that no writer has marked costs it nothing.
 *
 * <h2>The rules</h2>
 *
 * <p>{@code NearLeaseModelTest} tries every interleaving of a small world, and finds a stale read
 * as soon as any one of these is taken away.
 *
 * <ol>
 *   <li>A holder counts a lease, and a membership, from before it asked.
 *   <li>It uses a renewal only when a {@code PING} that it sent afterwards has come back through
 *       the subscription. Messages arrive in order, so it has then seen all that came before. A
 *       writer that cannot reach the lease's record can therefore return one lease after its
 *       commit.
 *   <li>An acknowledgement stands for all earlier announcements, so a gap in their numbers ends the
 *       term.
 *   <li>A script that finds the control record lost announces that, which ends all terms. Until
 *       that must have arrived, one lease later, a nameless member makes writers wait.
 *   <li>A writer marks a lease before it relies on its end, and waits until the marked deadline.
 *   <li>A lease whose record is missing may have been renewed just now, and lasts a whole second.
 * </ol>
 *
 * <p>Whatever may have cost Redis some state ends the lease: a lost subscription, another master or
 * history, or a record that is missing or older than the holder left it. So does a master that has
 * been silent, since a JVM may have died meanwhile with invalidations that it could not send.
 *
 * <h2>A read</h2>
 *
 * <p>The reply to a read and an announcement travel on different connections. {@link
 * dev.keystamp.internal.engine.near.InvalidationClock} keeps a reply that was overtaken out of the
 * near cache.
 *
 * <p>Holders of release 0.1.0 have no lease. Their membership lasts a second, and writers wait for
 * its deadline.
 */
@NullMarked
package dev.keystamp.internal.engine.near;

import org.jspecify.annotations.NullMarked;
