/**
 * Callers' requests on their way to a master and back.
 *
 * <h2>Sharing</h2>
 *
 * <p>A {@code Request} is one caller's items for one batcher. The {@code Router} finds its {@code
 * Node}, where it queues in a {@code ConnectionGroup}. Whoever finds a connection free takes the
 * whole queue as one {@code Pipeline}, in which requests of one batcher merge into one {@code
 * Batch}, and so one command. A caller does that on its own thread. Connecting and later attempts
 * go to the scheduler's threads. The other callers sleep until their reply wakes them, or the
 * {@code ParkingTimer} does.
 *
 * <h2>No write runs twice</h2>
 *
 * <p>A request goes back to the router only if its batcher is repeatable, or if Redis did nothing
 * with it: it was never written, or the reply was a redirection or a "not now". A write whose reply
 * is missing fails. Each failure says whether its item may have run, which the request keeps track
 * of. Requests on different connections overtake each other freely.
 *
 * <h2>Who the server is</h2>
 *
 * <p>A connection asks that when it opens, and a {@code NodeMonitor} asks four times a second. The
 * latest answer is the node's {@code KnownIdentity}. A pipeline uses a connection only if that has
 * seen the same identity, and if the answer is less than a second old; otherwise the connection
 * asks first, or is replaced. This is what it prevents:
 *
 * <ol>
 *   <li>The master is made a replica. Redis keeps its clients connected.
 *   <li>It copies another server's data, and is promoted again.
 *   <li>An idle connection is used, and the store takes that data for what it wrote itself.
 * </ol>
 *
 * <p>The same answer shows a master that stays a replica, and a server that has changed to or from
 * cluster mode. Both open the node's breaker.
 *
 * <h2>Three kinds of trouble</h2>
 *
 * <ul>
 *   <li>The node is down: all its calls fail at once until the monitor has run a script on it.
 *   <li>It has paused writes, which holds back every script and all that follows one on its
 *       connection: scripts fail at once, and plain reads go on.
 *   <li>It refuses writes, for want of replicas or of a disk: each write fails with its own reply,
 *       and that is only logged.
 * </ul>
 */
@NullMarked
package dev.keystamp.internal.transport.pipeline;

import org.jspecify.annotations.NullMarked;
