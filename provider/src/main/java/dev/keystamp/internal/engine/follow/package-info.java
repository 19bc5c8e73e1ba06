/**
 * The provider's side of following a database: the bound on staleness, and what JVMs tell each
 * other through Redis. Reading the log is the business of {@code keystamp-cdc}.
 *
 * <p><b>Wishes.</b> Each manager keeps one text in Redis that lists its followed caches, their
 * tables and the patterns of their keys. The leader follows the union of all wishes, so it needs
 * neither the applications' settings nor their classes, and two versions of a mapping can run side
 * by side.
 *
 * <p><b>Proofs.</b> The leader reads Redis's clock, sends a heartbeat through the database's log
 * and, once it has applied all that came before the heartbeat, publishes that time with the caches
 * and patterns that it holds for. Each manager reads the proof when it renews its wish, and turns
 * it into a deadline on its own monotonic clock. A cache is served only before that deadline. So
 * nothing has to happen for a cache to stop: a dead leader, a lost key and a paused JVM all end in
 * a deadline that passes.
 *
 * <p><b>Patterns.</b> A follower that made the key {@code 42L} for a cache whose keys are {@code
 * Integer}s would invalidate nothing, and nobody would know. Unless the key type says it all, the
 * form of each stored key is therefore looked at, and the entry stays only if the proof names that
 * form. A new form is added to the wish. The leader clears the cache before it names it, which
 * voids the loads that began while such keys were not invalidated.
 *
 * <p><b>Leaders.</b> One JVM holds a lease. A deposed one may go on invalidating, which does no
 * harm, but cannot publish. A proof replaces only the one that its leader last saw: if Redis has
 * gone back in time, so have the invalidations, and the next term starts from the older position.
 */
@NullMarked
package dev.keystamp.internal.engine.follow;

import org.jspecify.annotations.NullMarked;
