/**
 * What happens while Redis is away, and afterwards.
 *
 * <h2>Repairs</h2>
 *
 * A write that fails may or may not have run, and its caller may have changed the database. So the
 * entry that it would have replaced must go. But by the time Redis is back, another JVM may have
 * written the key, and that write must stay.
 *
 * <p>Each operation says what is {@linkplain dev.keystamp.internal.store.op.Owed owed} if it fails:
 * a key, a group or a whole partition, never a value. {@link Ledger} keeps that with the moment at
 * which the call began. The repair removes an entry if it was <em>written before</em> that moment,
 * or if it was <em>loaded</em> at any time:
 *
 * <ol>
 *   <li>B misses, and reads the old row.
 *   <li>A commits a new one, and fails to invalidate.
 *   <li>B stores the old row, later than A's call.
 * </ol>
 *
 * A group is walked, and each member repaired alike. For a partition the control record gets a
 * floor, below which entries are dead, so a failed clear costs one operation and spares later
 * writes too. {@link LedgerBudget} bounds the memory: past it, a ledger's debts become one floor.
 *
 * <p>Debts are paid in the background. Until then {@link Repairs} stands between them and this
 * JVM's calls. A read goes to Redis first, and waits for a repair only if it has found an entry
 * that a debt covers. An operation on a key is sent after that key's debts and its partition's wide
 * ones. A debt that Redis refuses is from then on sent alone and ever more rarely, so it hides one
 * key and harms no other.
 *
 * <h2>The roster</h2>
 *
 * A ledger is lost with its JVM:
 *
 * <ol>
 *   <li>Redis freezes. A commits, fails to invalidate, and shuts down.
 *   <li>Redis thaws. B reads the old entry for as long as it lives.
 * </ol>
 *
 * So each manager joins a roster before it uses a cache, and leaves it if it closes with nothing
 * owed. One that finds that a master has been silent, or replaced, calls the roll. The others see
 * that within a beat, pay what they can, take their holds again, and check in. Until all have, the
 * caller takes that master's loaded entries for misses, as does one that joins meanwhile. A member
 * that does not answer in five seconds is struck off, and the roster notes a loss. Every manager,
 * also one that starts later, then raises each cache's floor over what was loaded before it.
 * Written entries stay, since they may be the only copy.
 *
 * <p>A write that Redis refused leads to a roll call too, but hides nothing meanwhile: a Redis that
 * takes no writes may do so for hours. A member that falls silent while Redis is well is forgotten
 * after a minute at no cost. Idle, a manager sends one {@code GET} a beat and one script every ten
 * seconds, however many caches it has.
 */
@NullMarked
package dev.keystamp.internal.engine.outage;

import org.jspecify.annotations.NullMarked;
