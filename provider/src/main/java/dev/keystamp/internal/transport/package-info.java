/**
 * The way to Redis. This package holds only what the store sees: {@link
 * dev.keystamp.internal.transport.Transport} and the types in its signatures. Each of the packages
 * below it uses only those before it:
 *
 * <ol>
 *   <li>{@code connection}: one logged-in Jedis connection with deadlines.
 *   <li>{@code topology}: which address is the master of which slot.
 *   <li>{@code pipeline}: callers' requests, merged and sent to those masters.
 *   <li>{@code pubsub}: subscriptions that follow their slots.
 *   <li>{@code shared}: the parts put together.
 * </ol>
 */
@NullMarked
package dev.keystamp.internal.transport;

import org.jspecify.annotations.NullMarked;
