/**
 * Database transactions, and the SPI that ties caches to them. Spring, Hibernate and {@code
 * changing} all come here.
 *
 * <h2>Holds</h2>
 *
 * <p>Nobody else can see a change before its commit, so a transaction only notes its changes, and
 * passes over those keys itself. Just before the commit it holds them all, in one round trip. A
 * hold removes the entry and refuses every fill. After the commit a second round trip releases
 * them. If the JVM dies in between, the hold runs out and leaves the key empty. Until then it is
 * renewed. Groups and whole caches are held in the same way.
 *
 * <p>A release stores the transaction's value only if no other writer came near the key:
 *
 * <ol>
 *   <li>A and B both hold a key.
 *   <li>A commits, and then B.
 *   <li>B releases, and then A. If A stored its value, that would be the replaced row.
 * </ol>
 *
 * <h2>The journal</h2>
 *
 * <p>A transaction may read a snapshot that is older than its miss:
 *
 * <ol>
 *   <li>B begins.
 *   <li>A changes a row, commits, and releases its key.
 *   <li>B misses, and reads the old row.
 * </ol>
 *
 * So B's fill names the time at which B began, and the journal, which lists the keys that changed
 * lately, refuses it. What the journal has forgotten or lost counts as changed. The fills of a
 * transaction that writes wait for its commit, since it may have read its own changes.
 */
@NullMarked
package dev.keystamp.internal.engine.tx;

import org.jspecify.annotations.NullMarked;
