package dev.keystamp.hibernate.internal;

import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import org.hibernate.cache.CacheException;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Results of queries. Each carries a time, which Hibernate checks against its tables' changes. */
final class QueryResults extends NamedRegion implements QueryResultsRegion {
  private volatile @Nullable Entries entries;

  QueryResults(Regions regions, String name) {
    super(regions, name);
  }

  /** Needs the mapping, which Hibernate shows only after it has built the default region. */
  void open() {
    entries =
        regions.open(getName(), getName(), regions.fingerprints().whole(), Purpose.TRANSACTIONS);
  }

  @Override
  public @Nullable Object getFromCache(Object key, SharedSessionContractImplementor session) {
    return entries().get(key);
  }

  @Override
  public void putIntoCache(Object key, Object result, SharedSessionContractImplementor session) {
    Work.of(session).fill(entries(), key, result, true);
  }

  @Override
  public void clear() {
    entries().clear();
  }

  private Entries entries() {
    Entries opened = entries;
    if (opened == null) {
      throw new CacheException(Regions.UNMAPPED);
    }
    return opened;
  }
}
