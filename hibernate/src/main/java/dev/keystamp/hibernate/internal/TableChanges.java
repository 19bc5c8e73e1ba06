package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import java.util.List;
import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * When each table last changed, on one server's clock. To a transaction, a table is a key like any
 * other, which it holds during its commit.
 */
final class TableChanges extends NamedRegion implements TimestampsRegion {
  /** Later than any result, and so far from the limits of a long that sums keep their meaning. */
  static final long UNDER_WAY = Long.MAX_VALUE / 2;

  private final CacheAccess<Object, Object> cache;

  TableChanges(FactoryCaches caches, String name, CacheAccess<Object, Object> cache) {
    super(caches, name);
    this.cache = cache;
  }

  CacheAccess<Object, Object> cache() {
    return cache;
  }

  /** Never null, which Hibernate would take for "up to date". */
  @Override
  public Object getFromCache(Object table, SharedSessionContractImplementor session) {
    TransactionState state = TransactionState.of(session);
    Changes changes = state.changes();
    if (changes != null && changes.hasChanged((String) table)) {
      return UNDER_WAY;
    }
    return state
        .reads()
        .ahead()
        .query()
        .lastChange((String) table)
        .orElseGet(() -> lastChange(table));
  }

  long lastChange(Object table) {
    return Failures.get(() -> cache.lastChanges(List.of(table))).get(0).orElse(UNDER_WAY);
  }

  /** Hibernate reports each table again after the commit, when the transaction sees to it. */
  @Override
  public void putIntoCache(Object table, Object stamp, SharedSessionContractImplementor session) {
    TransactionState state = TransactionState.of(session);
    if ((Long) stamp >= UNDER_WAY) {
      state.change(changes -> changes.changeTable((String) table));
      return;
    }
    Changes changes = state.changes();
    if (changes == null || !changes.hasChanged((String) table)) {
      caches.atOnce(transaction -> cache.in(transaction).evict(List.of(table)));
    }
  }

  long timeAt(long nanos) {
    return cache.timeAt(nanos);
  }

  /** Counts as a change of every table. */
  @Override
  public void clear() {
    caches.clear(List.of(cache));
  }
}
