package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.Transaction;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one transaction has changed. Nothing here reaches Redis before {@link #hold}. */
final class Changes {
  private final Transaction transaction;
  private final @Nullable TableChanges tables;
  private final Set<CacheAccess<Object, Object>> cleared = new HashSet<>();
  private final Set<String> changedTables = new HashSet<>();

  Changes(Transaction transaction, @Nullable TableChanges tables) {
    this.transaction = transaction;
    this.tables = tables;
    transaction.noteWrite();
  }

  void evict(CacheAccess<Object, Object> cache, Object key) {
    cache.in(transaction).evict(List.of(key));
  }

  void clear(CacheAccess<Object, Object> cache) {
    if (cleared.add(cache)) {
      cache.in(transaction).clear();
    }
  }

  /** If so, a bulk update may have changed a row after the flush whose state Hibernate has kept. */
  boolean hasCleared(CacheAccess<Object, Object> cache) {
    return cleared.contains(cache);
  }

  void changeTable(String table) {
    if (tables != null && changedTables.add(table)) {
      evict(tables.cache(), table);
    }
  }

  void changeAllTables() {
    if (tables != null) {
      clear(tables.cache());
    }
  }

  boolean hasChanged(String table) {
    return changedTables.contains(table) || (tables != null && hasCleared(tables.cache()));
  }

  void hold() {
    Failures.run(transaction::prepare);
  }
}
