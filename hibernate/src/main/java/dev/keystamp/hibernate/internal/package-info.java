/**
 * Hibernate's cache interfaces on Keystamp's {@link dev.keystamp.spi.Transaction}, which decides
 * what may be read and stored. This package only finds out what a session does, and when.
 *
 * <h2>A transaction</h2>
 *
 * <ol>
 *   <li>It begins, as far as the cache knows, when its session opens or ends the one before.
 *   <li>Each flush notes its keys and tables in {@code Changes}. Redis hears nothing yet.
 *   <li>The last observer before the commit holds them all, in one round trip.
 *   <li>After the commit, Hibernate hands over the rows that it wrote, in the order of the writes.
 *   <li>The session's completion event releases the keys and stores those rows, in one round trip.
 * </ol>
 *
 * <p>A write outside a transaction is held before its SQL. It is released when the row is written,
 * if that is certain, and otherwise when the session ends a transaction or closes.
 *
 * <h2>What the cache interfaces leave out</h2>
 *
 * <ul>
 *   <li>{@code Statements} and {@code RowWrites} see the writes of stateless sessions.
 *   <li>{@code SchemaChanges} and {@code DatabaseIdentity} see that the rows are not those that
 *       were cached.
 *   <li>{@code Loads}, {@code BatchFetching} and {@code References} find the keys that Hibernate is
 *       about to ask for one by one, and {@code ReadAhead} reads them together.
 * </ul>
 *
 * <p>The classes are compiled against Hibernate 6.6, and must link against 7 too.
 */
@NullMarked
package dev.keystamp.hibernate.internal;

import org.jspecify.annotations.NullMarked;
