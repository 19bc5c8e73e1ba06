package dev.keystamp.hibernate.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.service.spi.ServiceRegistryAwareService;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate's region factory. It belongs to a service registry, on which any number of session
 * factories can be built, so each of those has {@link FactoryCaches} of its own.
 */
@SuppressWarnings("serial") // Hibernate's services are Serializable in name only.
public abstract class Regions implements RegionFactory, ServiceRegistryAwareService {
  /** A session factory's options are all that {@link #start} is told of it. */
  private final Map<SessionFactoryOptions, FactoryCaches> factories = new ConcurrentHashMap<>();

  private volatile @Nullable FactoryCaches latest;

  protected Regions() {}

  @Override
  public void injectServices(ServiceRegistryImplementor registry) {
    Statements.watch(registry);
    SchemaChanges.watch(registry, () -> factories.values().forEach(FactoryCaches::clearAll));
  }

  @Override
  public void start(SessionFactoryOptions options, Map<String, Object> properties) {
    if (options.isDirectReferenceCacheEntriesEnabled()) {
      throw new CacheException(
          "Keystamp stores copies in Redis, so hibernate.cache.use_reference_entries must be false");
    }
    FactoryCaches caches = new FactoryCaches(this, options, ManagerSource.of(properties));
    latest = caches;
    FactoryCaches failed = factories.put(options, caches);
    if (failed != null) {
      failed.close();
    }
  }

  FactoryCaches cachesOf(SessionFactoryImplementor factory) {
    return running(factories.get(factory.getSessionFactoryOptions()));
  }

  private static FactoryCaches running(@Nullable FactoryCaches caches) {
    if (caches == null) {
      throw new CacheException("The Keystamp region factory is not running");
    }
    return caches;
  }

  /** Closes the caches of a session factory that has closed, or failed to start. */
  void stop(SessionFactoryOptions options) {
    FactoryCaches caches = factories.remove(options);
    if (caches != null) {
      caches.close();
    }
  }

  @Override
  public void stop() {
    factories.keySet().forEach(this::stop);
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
    return running(latest).qualify(regionName);
  }

  @Override
  public CacheTransactionSynchronization createTransactionContext(
      SharedSessionContractImplementor session) {
    return new TransactionState(session, cachesOf(session.getFactory()));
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
    return new DomainRegion(cachesOf(context.getSessionFactory()), config);
  }

  @Override
  public QueryResultsRegion buildQueryResultsRegion(
      String name, SessionFactoryImplementor factory) {
    FactoryCaches caches = cachesOf(factory);
    QueryResults region = new QueryResults(caches, name);
    caches.onceMapped(region::open);
    return region;
  }

  @Override
  public TimestampsRegion buildTimestampsRegion(String name, SessionFactoryImplementor factory) {
    try {
      return cachesOf(factory).openTables(name);
    } catch (RuntimeException e) {
      stop(factory.getSessionFactoryOptions()); // This early, Hibernate cleans nothing up.
      throw e;
    }
  }
}
