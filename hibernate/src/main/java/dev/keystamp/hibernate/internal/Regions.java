package dev.keystamp.hibernate.internal;

import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.cache.expiry.EternalExpiryPolicy;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.cache.CacheException;
import org.hibernate.cache.cfg.spi.DomainDataRegionBuildingContext;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.support.RegionNameQualifier;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Builds one session factory's regions, and closes them when it stops. */
@SuppressWarnings("serial") // Hibernate's services are Serializable in name only.
public abstract class Regions implements RegionFactory {
  static final String UNMAPPED =
      "Keystamp has not been shown the mapping. Its region factory must not be wrapped, and a merged jar must keep META-INF/services/org.hibernate.integrator.spi.Integrator.";

  private record Started(SessionFactoryOptions options, ManagerSource source) {}

  private final List<CacheEngine<?, ?>> engines = new CopyOnWriteArrayList<>();
  private final List<QueryResults> beforeMapping = new CopyOnWriteArrayList<>();
  private volatile @Nullable Started started;
  private volatile @Nullable Fingerprints fingerprints;
  private volatile @Nullable TableChanges tables;

  protected Regions() {}

  @Override
  public void start(SessionFactoryOptions options, Map<String, Object> properties) {
    if (started != null) {
      throw new CacheException(
          "This Keystamp region factory is in use. Each session factory needs its own, and so its own service registry.");
    }
    if (options.isDirectReferenceCacheEntriesEnabled()) {
      throw new CacheException(
          "Keystamp stores copies in Redis, so hibernate.cache.use_reference_entries must be false");
    }
    started = new Started(options, ManagerSource.of(properties));
  }

  void mapped(Fingerprints mapping) {
    fingerprints = mapping;
    beforeMapping.forEach(QueryResults::open);
    beforeMapping.clear();
  }

  @Override
  public void stop() {
    Started running = started;
    started = null;
    fingerprints = null;
    tables = null;
    if (running != null) {
      try {
        engines.forEach(CacheEngine::close);
      } finally {
        engines.clear();
        running.source.close();
      }
    }
  }

  @Override
  public boolean isMinimalPutsEnabledByDefault() {
    return false;
  }

  @Override
  public AccessType getDefaultAccessType() {
    return AccessType.READ_WRITE;
  }

  @Override
  public String qualify(String regionName) {
    return RegionNameQualifier.INSTANCE.qualify(regionName, started().options);
  }

  @Override
  public CacheTransactionSynchronization createTransactionContext(
      SharedSessionContractImplementor session) {
    return new Work(session, tables);
  }

  /** Not a time: only Redis's clock orders changes. It says that a table's change is complete. */
  @Override
  public long nextTimestamp() {
    return 0;
  }

  /** Not a time either: Hibernate adds it to say that a table's change is under way. */
  @Override
  public long getTimeout() {
    return TableChanges.UNDER_WAY;
  }

  @Override
  public DomainDataRegion buildDomainDataRegion(
      DomainDataRegionConfig config, DomainDataRegionBuildingContext context) {
    return new DomainRegion(this, config);
  }

  @Override
  public QueryResultsRegion buildQueryResultsRegion(
      String name, SessionFactoryImplementor factory) {
    QueryResults region = new QueryResults(this, name);
    if (fingerprints == null) {
      beforeMapping.add(region);
    } else {
      region.open();
    }
    return region;
  }

  @Override
  public TimestampsRegion buildTimestampsRegion(String name, SessionFactoryImplementor factory) {
    TableChanges region =
        new TableChanges(this, name, open(name, name, "", Purpose.TRANSACTIONS_ON_ONE_CLOCK));
    tables = region;
    return region;
  }

  Fingerprints fingerprints() {
    Fingerprints known = fingerprints;
    if (known == null) {
      throw new CacheException(UNMAPPED);
    }
    return known;
  }

  /** Opens a cache with the settings of the region that it belongs to. */
  Entries open(String region, String cache, String fingerprint, Purpose purpose) {
    ManagerRuntime host = started().source.host();
    Settings settings = host.settings();
    String label = settings.cache(qualify(region), Map.of()).schema();
    // A grace would only take reads off their fast path: Hibernate's loads cannot use it.
    Map<String, String> overrides = Map.of("schema", label + fingerprint, "stale-if-error", "0");
    CacheEngine<Object, Object> engine =
        new CacheEngine<>(
            host,
            new CacheDefinition<>(
                qualify(cache),
                Object.class,
                Object.class,
                settings.cache(qualify(region), overrides),
                List.of(),
                new EternalExpiryPolicy(),
                null,
                null,
                purpose));
    engines.add(engine);
    return new Entries(engine);
  }

  private Started started() {
    Started running = started;
    if (running == null) {
      throw new CacheException("The Keystamp region factory is not running");
    }
    return running;
  }
}
