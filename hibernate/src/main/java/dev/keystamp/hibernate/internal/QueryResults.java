package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.Lookup.OnMiss;
import java.util.List;
import java.util.Objects;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Results of queries. Each carries a time, which Hibernate checks against its tables' changes. */
final class QueryResults extends NamedRegion implements QueryResultsRegion {
  /** The start of the name under which a region counts as a table. */
  static final String AS_TABLE = "#region ";

  private static final PrivateField ROWS = new PrivateField("results");

  private record Opened(CacheAccess<Object, Object> cache, long nanos) {}

  private volatile @Nullable Opened opened;

  QueryResults(FactoryCaches caches, String name) {
    super(caches, name);
  }

  void open() {
    CacheAccess<Object, Object> cache =
        caches.open(getName(), getName(), caches.fingerprints().whole(), false);
    opened = new Opened(cache, System.nanoTime());
  }

  @Override
  public @Nullable Object getFromCache(Object key, SharedSessionContractImplementor session) {
    TransactionState state = TransactionState.of(session);
    ReadAhead ahead = state.reads().ahead();
    ahead.query().askForChanges(tables());
    CacheView<Object, Object> view = state.view(opened().cache);
    Object result = caches.unwrap(Failures.get(() -> view.lookUp(key, OnMiss.NOTHING)).value());
    if (result instanceof ColumnTypes.Detached detached) {
      result = detached.result();
      caches.columnTypes().attach(rowsOf(result), detached.attributes());
    }
    if (result != null) {
      ahead.expectIdsIn(rowsOf(result));
    }
    return result;
  }

  @Override
  public void putIntoCache(Object key, Object result, SharedSessionContractImplementor session) {
    List<?> rows = rowsOf(result);
    Object stored =
        ColumnTypes.areIn(rows)
            ? new ColumnTypes.Detached(result, caches.columnTypes().detach(rows))
            : result;
    viewToFill(TransactionState.of(session)).tokenFor(key, true).fill(caches.wrap(stored));
  }

  /**
   * Hibernate builds a named region for its first query, so the region's journal is younger than
   * that query's transaction and would refuse the result. The only change that the journal could
   * have missed is a {@link #clear}, which the tables' journal has too.
   */
  private CacheView<Object, Object> viewToFill(TransactionState state) {
    Opened region = opened();
    boolean olderThanRegion = state.earliestSnapshot() - region.nanos < 0;
    if (olderThanRegion
        && state.changes() == null
        && tables().lastChange(asTable()) < tables().timeAt(state.earliestSnapshot())) {
      return region.cache.in(caches.manager().begin(region.nanos));
    }
    return state.view(region.cache);
  }

  @Override
  public void clear() {
    caches.atOnce(
        transaction -> {
          opened().cache.in(transaction).clear();
          tables().cache().in(transaction).evict(List.of(asTable()));
        });
  }

  private String asTable() {
    return AS_TABLE + getName();
  }

  private static List<?> rowsOf(Object result) {
    return ROWS.get(result) instanceof List<?> rows ? rows : List.of();
  }

  private TableChanges tables() {
    return Objects.requireNonNull(caches.tables());
  }

  private Opened opened() {
    return FactoryCaches.whenKnown(opened);
  }
}
