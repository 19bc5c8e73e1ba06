package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.FrameworkCache;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spi.Transaction;
import dev.keystamp.spi.Transaction.Outcome;
import dev.keystamp.spi.follow.Dependency;
import dev.keystamp.spi.follow.Following;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.cache.CacheException;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.support.RegionNameQualifier;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.jspecify.annotations.Nullable;

/** One session factory's caches, and the manager that they are in. */
final class FactoryCaches {
  private static final String UNMAPPED =
      "Keystamp has not been shown the mapping. Its region factory must not be wrapped, and a merged jar must keep META-INF/services/org.hibernate.integrator.spi.Integrator.";

  private record Mapping(
      SessionFactoryImplementor factory, Fingerprints fingerprints, ModelTables tables) {}

  private final RegionFactory regionFactory;
  private final SessionFactoryOptions options;
  private final ManagerSource source;
  private final ManagerAccess manager;
  private final RegionLocks regionLocks = new RegionLocks();
  private final RowWrites rowWrites = new RowWrites(regionLocks);
  private final List<CacheAccess<Object, Object>> opened = new CopyOnWriteArrayList<>();
  private final List<Runnable> whenMapped = new CopyOnWriteArrayList<>();
  private volatile @Nullable Mapping mapping;
  private volatile @Nullable TableChanges tables;
  private volatile @Nullable ColumnTypes columnTypes;

  /** Until the database is known, this server shares entries with no other. */
  private volatile long database = ThreadLocalRandom.current().nextLong();

  FactoryCaches(RegionFactory regionFactory, SessionFactoryOptions options, ManagerSource source) {
    this.regionFactory = regionFactory;
    this.options = options;
    this.source = source;
    this.manager = ManagerAccess.of(source.manager());
  }

  RegionFactory regionFactory() {
    return regionFactory;
  }

  ManagerAccess manager() {
    return manager;
  }

  RegionLocks regionLocks() {
    return regionLocks;
  }

  RowWrites rowWrites() {
    return rowWrites;
  }

  /** Null if the query cache is off. */
  @Nullable TableChanges tables() {
    return tables;
  }

  TableChanges openTables(String region) {
    Following.of(source.manager())
        .describeAsTables(qualify(region), space -> mapping().tables.isTable(space));
    TableChanges changes = new TableChanges(this, region, open(region, region, "", true));
    tables = changes;
    return changes;
  }

  void mapped(SessionFactoryImplementor factory, Fingerprints fingerprints, ModelTables tables) {
    mapping = new Mapping(factory, fingerprints, tables);
    whenMapped.forEach(Runnable::run);
    whenMapped.clear();
  }

  void identifyDatabase() {
    database = DatabaseIdentity.of(factory());
  }

  /** Hibernate shows the mapping only after it has built the default region for queries. */
  void onceMapped(Runnable step) {
    if (mapping == null) {
      whenMapped.add(step);
    } else {
      step.run();
    }
  }

  SessionFactoryImplementor factory() {
    return mapping().factory;
  }

  Fingerprints fingerprints() {
    return mapping().fingerprints;
  }

  ColumnTypes columnTypes() {
    ColumnTypes known = columnTypes;
    if (known == null) {
      known = new ColumnTypes(factory());
      columnTypes = known;
    }
    return known;
  }

  private Mapping mapping() {
    return whenKnown(mapping);
  }

  /** Returns something that exists once the mapping is known. */
  static <T> T whenKnown(@Nullable T value) {
    if (value == null) {
      throw new CacheException(UNMAPPED);
    }
    return value;
  }

  NewEntry<Object> wrap(Object value) {
    return NewEntry.of(new Sourced(database, value));
  }

  /** Returns null for a miss, and for another database's entry. */
  @Nullable Object unwrap(@Nullable Object stored) {
    return Sourced.open(stored, database);
  }

  /** Says which tables a cache is made from, if the database is followed. */
  void describe(String name, Function<ModelTables, List<Dependency>> tables) {
    Following following = Following.of(source.manager());
    if (following.enabled()) {
      following.describe(qualify(name), tables.apply(mapping().tables));
    }
  }

  /** Opens a cache with the settings of the region that it belongs to. */
  CacheAccess<Object, Object> open(String region, String name, String shape, boolean oneClock) {
    CacheAccess<Object, Object> cache =
        manager.open(new FrameworkCache(qualify(name), qualify(region), shape, oneClock));
    opened.add(cache);
    return cache;
  }

  String qualify(String name) {
    return RegionNameQualifier.INSTANCE.qualify(name, options);
  }

  /** Makes changes in one round trip. What does not reach Redis is made good when it is back. */
  void atOnce(Consumer<Transaction> changes) {
    Transaction transaction = manager.begin(System.nanoTime());
    changes.accept(transaction);
    transaction.complete(Outcome.COMMITTED);
  }

  void clear(List<CacheAccess<Object, Object>> caches) {
    atOnce(transaction -> caches.forEach(cache -> cache.in(transaction).clear()));
  }

  /** Regions for queries that are not open yet count too, since every table changes. */
  void clearAll() {
    clear(opened);
  }

  void close() {
    DatabaseIdentity.forget(options);
    try {
      opened.forEach(CacheAccess::close);
    } finally {
      opened.clear();
      source.close();
    }
  }
}
