/**
 * Notices that Redis has gone back in time, so that a restart or a failover costs only misses.
 *
 * <h2>The rule</h2>
 *
 * A <em>history</em> is one server process since its start or its latest promotion. Within one
 * history no acknowledged write is undone. Each partition's control record names the history that
 * it was last used in, and every read and script fetches that record anyway. One that finds another
 * history than its connection's does nothing and says so. {@link Reconciler} then asks the server
 * afresh, decides between keeping and clearing, and swaps the name by compare-and-set. So two
 * connections with different ideas never take turns at clearing: the one that is out of date learns
 * better before it may act.
 *
 * <p>{@code master_replid} alone would not do as the name, since it also changes when the first
 * replica attaches. {@link History} uses {@code run_id} and {@code master_replid2}. Redis forgets
 * the latter after {@code repl-backlog-ttl} without replicas. So a master that is demoted and
 * promoted again goes unnoticed by a partition that no JVM uses from before until after that time.
 *
 * <p>A record without a name, which is what 0.1.0 leaves, is taken to be of the current history.
 *
 * <h2>Slot migrations</h2>
 *
 * A partition that arrives on another node names a history that still runs elsewhere in the
 * cluster. That alone does not prove that nothing was lost:
 *
 * <ol>
 *   <li>A slot moves from node 1 to node 2, whose replica receives it.
 *   <li>A JVM swaps the name to node 2's, and removes an entry. The replica receives neither.
 *   <li>The replica is promoted. Its record names node 1, which still runs.
 * </ol>
 *
 * So before step 2, {@link Heirs} notes on another shard who inherits that very record. In step 3
 * the replica finds that it is not the heir, and the partition is cleared.
 *
 * <h2>A deposed master</h2>
 *
 * <ol>
 *   <li>B moves to the new master, clears, loads a row and stores it.
 *   <li>A, still on the old master, changes the row and invalidates it there.
 * </ol>
 *
 * Each JVM remembers when it last wrote to each partition. When A moves, and before it does
 * anything else there, it raises the partition's floor over what the new master had by then. It
 * does so in the background too, and the roster covers an A that dies first.
 *
 * <h2>Without INFO</h2>
 *
 * No name can be had. Each write then leaves its time in the control record, and after each new
 * connection a JVM checks that the time of its own last write is still there.
 */
@NullMarked
package dev.keystamp.internal.store.history;

import org.jspecify.annotations.NullMarked;
