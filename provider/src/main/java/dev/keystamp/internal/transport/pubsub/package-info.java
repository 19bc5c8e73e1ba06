/**
 * Subscriptions, each kept on the master of its slot.
 *
 * <p>A subscription is active from Redis's confirmation until its {@code PubSubConnection} ends. In
 * between it gets every message once and in order, and the answer to a ping comes after all that
 * was published before it. When the connection ends, the subscriber hears of the loss before any
 * later message. It ends when a socket fails, when the heartbeat has no answer, when the slot has
 * another master, and when the server has been a replica or has restarted. New credentials do not
 * end it.
 *
 * <p>Channels are never sharded. A message sent with {@code SPUBLISH} does not reach a client that
 * used {@code SUBSCRIBE}, as version 0.1.0 does, and its near caches and listeners must go on
 * hearing newer JVMs.
 */
@NullMarked
package dev.keystamp.internal.transport.pubsub;

import org.jspecify.annotations.NullMarked;
