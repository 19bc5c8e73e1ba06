/**
 * Listeners: how a change reaches them, once and in its key's order.
 *
 * <p>A listener hears of its own cache's changes from the writer's thread, which has the values at
 * hand, and of all others from a channel. {@link dev.keystamp.internal.engine.event.ListenerFeed}
 * keeps the memberships that make scripts publish there, and asks Redis for due expiries.
 *
 * <p>That makes two sources, which can overtake each other:
 *
 * <ol>
 *   <li>Another JVM writes a key, and its event is on its way.
 *   <li>This JVM writes the key, and gets its reply first.
 *   <li>The listener would hear of the newer value, and then of the older one.
 * </ol>
 *
 * <p>So a script also publishes an <em>echo</em> of a change whose writer listens. The channel has
 * the order of the commits, and the echo marks the place of the writer's own event in it. {@link
 * dev.keystamp.internal.engine.event.EventOrder} makes the writer wait for what came before the
 * echo, and holds back what came after.
 *
 * <p>Each listener has a {@link dev.keystamp.internal.engine.event.Mailbox}, so no user's code runs
 * on a connection's thread and a slow listener delays only itself. Events come at most once: one
 * that meets a broken subscription or a full mailbox is lost. Every wait for the order is bounded,
 * and then the order gives way, never an event.
 */
@NullMarked
package dev.keystamp.internal.engine.event;

import org.jspecify.annotations.NullMarked;
