/**
 * The leader's work: it reads the log, invalidates, and proves how far it has come.
 *
 * <p><b>Heartbeats.</b> Four times a second the leader reads Redis's clock, makes a plan from the
 * JVMs' wishes and the catalog, and commits a heartbeat with a random name. The log is in the order
 * of commits, so when that heartbeat comes out of it, all that was committed before the clock was
 * read has been applied, and the leader publishes that time.
 *
 * <p><b>Plans change at heartbeats.</b> A plan takes over when its heartbeat arrives. A cache that
 * the last proof did not name, with the same tables and key patterns, is cleared at that point and
 * named from then on. So no cache is named while a change has passed that no rule was there for.
 *
 * <p><b>Gaps.</b> A published position lies just before its heartbeat, and carries that heartbeat's
 * name. Whoever goes on from there must meet that heartbeat before its own first one. If it does
 * not, the log has a gap or is another log, for whatever reason, and all caches are cleared.
 *
 * <p><b>Visibility.</b> A database logs a commit before other sessions can see it, and with a
 * synchronous replica long before. An invalidation at that moment would let a reader load the old
 * row under a new lease and keep it. So changes are applied only once the database shows them.
 */
@NullMarked
package dev.keystamp.cdc.internal;

import org.jspecify.annotations.NullMarked;
