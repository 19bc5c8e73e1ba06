/**
 * Which address is the master of which slot. A {@code Discovery} for each kind of deployment fills
 * the {@code SlotTable}, and the {@code TopologyMonitor} runs it.
 *
 * <p>A replaced master is the last to know, so its own word never decides. A cluster's table is
 * taken from the highest epoch among several nodes. Behind sentinels, the old master goes on
 * serving whoever asks, so these steps keep JVMs from using both:
 *
 * <ol>
 *   <li>Each JVM asks the sentinels every 200 ms, and leaves the old master as soon as one names
 *       another.
 *   <li>It then waits 400 ms before it uses the new one. By then all others have asked too.
 *   <li>A JVM that has stood still may have missed its turn, so its calls wait for a new survey.
 * </ol>
 */
@NullMarked
package dev.keystamp.internal.transport.topology;

import org.jspecify.annotations.NullMarked;
