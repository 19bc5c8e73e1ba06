/**
 * Joining, renewing and leaving a partition, for near caches and listeners alike.
 *
 * <p>A script publishes a change only while the partition's control record lists a member that
 * wants it. A membership has a deadline, so a JVM that dies is forgotten. Joining has three steps,
 * in this order:
 *
 * <ol>
 *   <li>Make sure that the control record exists. A script that finds subscribers and no record
 *       concludes that the members were lost, and makes writers wait for them.
 *   <li>Subscribe, and wait for Redis to confirm it.
 *   <li>Enter the control record. Whatever is published for this member from then on reaches it.
 * </ol>
 */
@NullMarked
package dev.keystamp.internal.engine.member;

import org.jspecify.annotations.NullMarked;
