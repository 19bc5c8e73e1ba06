/**
 * Tells the engine where Spring's transactions begin and end. What may be stored, and when, is the
 * engine's to decide: see {@link dev.keystamp.spi.Transaction}.
 *
 * <p>The engine needs a key held before the commit that changes its row. There are three cases.
 *
 * <ul>
 *   <li>A transaction is open around the change. The change is noted in its {@link
 *       JoinedTransaction}, which holds all keys just before the commit and releases them after it.
 *   <li>None is open, so the annotated method may commit at any moment: through advice further in,
 *       a repository or auto-commit. {@link MethodChanges} holds its keys for as long as it runs.
 *   <li>One is open, but is suspended while the method runs, as for {@code REQUIRES_NEW}. Both
 *       apply from then on, and values are evicted, since either transaction may have written them.
 * </ul>
 *
 * <p>A load is stored only if its key has not changed since the snapshot began, so {@link
 * TransactionStarts} listens to each transaction manager that is a bean.
 */
@NullMarked
package dev.keystamp.spring.internal.tx;

import org.jspecify.annotations.NullMarked;
