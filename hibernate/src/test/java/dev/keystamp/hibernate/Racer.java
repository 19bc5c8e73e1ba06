package dev.keystamp.hibernate;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.cache.cfg.spi.DomainDataRegionBuildingContext;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.jcache.internal.JCacheAccessImpl;
import org.hibernate.cache.jcache.internal.JCacheRegionFactory;
import org.hibernate.cache.spi.support.DomainDataStorageAccess;
import org.hibernate.cache.spi.support.StorageAccess;
import org.hibernate.cfg.Configuration;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * A server whose clock can be set ahead, and which can be stopped just before it writes to Redis.
 */
final class Racer {
  final App app;
  private final Adapter adapter;
  private final App.Hook beforeStockPut = new App.Hook();
  private long ahead;

  Racer(
      Adapter adapter,
      String database,
      Map<String, Object> properties,
      List<Class<?>> entities,
      Consumer<Configuration> more) {
    this.adapter = adapter;
    properties.put(Adapter.FACTORY, adapter == Adapter.STOCK ? new Stock() : new Keystamp());
    app = new App(database, properties, entities, more);
  }

  /** The stock adapter has read the entry by then; Keystamp reads and writes in one script. */
  void beforeStore(Runnable action) {
    (adapter == Adapter.STOCK ? beforeStockPut : app.beforePut).once(action);
  }

  /** The same for the lock that the next update takes. */
  void beforeLock(Runnable action) {
    if (adapter == Adapter.STOCK) {
      beforeStockPut.once(action);
    } else {
      action.run();
    }
  }

  void setClockAhead(Duration by) {
    ahead = by.toMillis() << 12;
  }

  boolean ranAllHooks() {
    return Stream.of(beforeStockPut, app.beforePut, app.beforeSql, app.afterCommit)
        .noneMatch(App.Hook::waiting);
  }

  private final class Keystamp extends KeystampRegionFactory {
    @Override
    public long nextTimestamp() {
      return super.nextTimestamp() + ahead;
    }
  }

  private final class Stock extends JCacheRegionFactory {
    @Override
    public long nextTimestamp() {
      return super.nextTimestamp() + ahead;
    }

    @Override
    protected DomainDataStorageAccess createDomainDataStorageAccess(
        DomainDataRegionConfig config, DomainDataRegionBuildingContext context) {
      return pausing(config.getRegionName(), context.getSessionFactory());
    }

    @Override
    protected StorageAccess createTimestampsRegionStorageAccess(
        String region, SessionFactoryImplementor factory) {
      return pausing(region, factory);
    }

    private JCacheAccessImpl pausing(String region, SessionFactoryImplementor factory) {
      return new JCacheAccessImpl(getOrCreateCache(region, factory)) {
        @Override
        public void putIntoCache(
            Object key, Object value, SharedSessionContractImplementor session) {
          beforeStockPut.run();
          super.putIntoCache(key, value, session);
        }
      };
    }
  }
}
