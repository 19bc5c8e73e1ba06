package dev.keystamp.hibernate.internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * What the cache knows of a session's current transaction. Like the session, it is for one thread
 * at a time. It calls Redis only when asked to store something.
 */
final class Work implements CacheTransactionSynchronization {
  /** Bounds the memory of a batch job. Further loads are not cached. */
  private static final int MAX_DEFERRED = 1000;

  private final SharedSessionContractImplementor session;
  private final @Nullable TableChanges tables;

  /**
   * No snapshot of this transaction is older. That is not when it joined: the session may have read
   * on the same connection before.
   */
  private long earliestSnapshot = System.nanoTime();

  private long joinedAt;
  private boolean joined;

  /** Null until the transaction writes. */
  private @Nullable Writes writes;

  private static final class Writes {
    final Map<Object, Long> tableHolds = new HashMap<>();
    final List<Runnable> deferredFills = new ArrayList<>();
  }

  Work(SharedSessionContractImplementor session, @Nullable TableChanges tables) {
    this.session = session;
    this.tables = tables;
  }

  /** A session that shares another's connection shares its snapshot and its commit too. */
  static Work of(SharedSessionContractImplementor session) {
    SharedSessionContractImplementor owner =
        session.getJdbcCoordinator().getJdbcSessionOwner()
                instanceof SharedSessionContractImplementor other
            ? other
            : session;
    return (Work) owner.getCacheTransactionSynchronization();
  }

  /** Inside a transaction, misses what has been stored since it began. */
  @Nullable Object readRepeatably(Entries entries, Object key) {
    return joined ? entries.getAsOf(key, joinedAt) : entries.get(key);
  }

  /** Stores what was read. After a write that may be uncommitted data, so it awaits the commit. */
  boolean fill(Entries entries, Object key, Object value, boolean overwrite) {
    if (writes == null) {
      return fillCommitted(entries, key, value, overwrite);
    }
    if (writes.deferredFills.size() < MAX_DEFERRED) {
      writes.deferredFills.add(() -> fillCommitted(entries, key, value, overwrite));
    }
    return false;
  }

  boolean fillCommitted(Entries entries, Object key, Object value, boolean overwrite) {
    return entries.fill(key, value, earliestSnapshot, overwrite);
  }

  void noteWrite() {
    writes();
  }

  /** Holds a table once, however often the transaction flushes. */
  void holdTable(Entries entries, Object table) {
    writes().tableHolds.computeIfAbsent(table, entries::hold);
  }

  void releaseTable(Entries entries, Object table) {
    Long token = writes == null ? null : writes.tableHolds.remove(table);
    entries.release(table, token == null ? Entries.NO_HOLD : token, null);
  }

  private Writes writes() {
    if (writes == null) {
      writes = new Writes();
    }
    return writes;
  }

  /** The time that a query's result carries, on the clock of the tables' changes. */
  @Override
  public long getCachingTimestamp() {
    return tables == null ? 0 : tables.timeAt(of(session).earliestSnapshot);
  }

  @Override
  public void transactionJoined() {
    if (joined) {
      transactionCompleted(false); // A stateless session does not report its completions.
    }
    joined = true;
    joinedAt = System.nanoTime();
  }

  @Override
  public void transactionCompleting() {}

  @Override
  public void transactionCompleted(boolean successful) {
    Writes done = writes;
    if (done != null) {
      if (tables != null) {
        // Left by a session that shared the connection and was closed before the end.
        List.copyOf(done.tableHolds.keySet()).forEach(table -> tables.release(this, table));
      }
      writes = null;
      if (successful) {
        done.deferredFills.forEach(Runnable::run);
      }
    }
    joined = false;
    earliestSnapshot = System.nanoTime();
  }
}
