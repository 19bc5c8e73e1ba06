package dev.keystamp.spi;

import java.util.concurrent.CompletionStage;

/**
 * What one database transaction does to the caches of one manager.
 *
 * <pre>{@code
 * Transaction transaction = manager.begin(System.nanoTime());
 * users.in(transaction).evict(List.of(7L));   // only noted
 * transaction.prepare();                      // one round trip: the keys are held empty
 * connection.commit();
 * transaction.complete(Outcome.COMMITTED);    // one round trip: releases, stores and fills
 * }</pre>
 *
 * <p>The transaction reads back what it has put, and misses what it has evicted. Nobody else sees
 * either before the commit. From the commit on no JVM reads what it replaced, even if this one
 * dies. What it loads is stored only if the key has not changed since it began.
 *
 * <p>It belongs to no thread, and may be used from several.
 */
public interface Transaction {
  /** How a database transaction ended. */
  enum Outcome {
    COMMITTED,
    ROLLED_BACK,
    /** It may have committed, so its keys are evicted and nothing is stored. */
    UNKNOWN
  }

  /**
   * Says that what the transaction reads from now on may be uncommitted, so its fills wait for the
   * commit. Noting a change implies this. A framework that cannot see the statements calls it at
   * the start of each transaction that is not read-only.
   */
  void noteWrite();

  /**
   * Says that part of the transaction was undone. The values that it has put so far become
   * evictions, and those that it has loaded are dropped.
   */
  void rolledBackToSavepoint();

  /**
   * Holds all that has been noted and is not yet held, in one round trip, or none if there is
   * nothing. Call it just before the commit, and again if more is noted after that. The holds are
   * renewed until {@link #complete}, which must follow.
   *
   * @throws javax.cache.CacheException only if a cache has {@code on-outage=throw}
   */
  void prepare();

  /** Like {@link #prepare}, without blocking. */
  CompletionStage<Void> prepareAsync();

  /**
   * Ends the holds, stores what was put and evicts the rest, in one round trip, or none if nothing
   * was changed. Changes that were never held are made too, unless it rolled back. This never
   * throws: what does not reach Redis is made good when it is back. Later calls do nothing.
   */
  void complete(Outcome outcome);

  /** Like {@link #complete}, without blocking. */
  CompletionStage<Void> completeAsync(Outcome outcome);
}
