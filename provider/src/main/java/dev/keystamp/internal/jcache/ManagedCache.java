package dev.keystamp.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.async.AsyncCalls;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.Closing;
import dev.keystamp.internal.engine.entry.Unwrapping;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.Transaction;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.Factory;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/** A cache's life: its configuration, the objects made from it, its beans, and its end. */
public abstract class ManagedCache<K, V> implements Cache<K, V> {
  private final RedisCacheManager manager;
  private final String name;

  /** Guarded by its own monitor. */
  private final KeystampConfiguration<K, V> configuration;

  private final @Nullable CacheLoader<K, V> loader;
  private final CacheDefinition<K, V> definition;
  private final CacheEngine<K, V> engine;
  private final Beans beans;
  private final AtomicBoolean closed = new AtomicBoolean();

  @SuppressWarnings("unchecked")
  ManagedCache(RedisCacheManager manager, String name, KeystampConfiguration<K, V> configuration) {
    this.manager = manager;
    this.name = name;
    this.configuration = configuration;
    CacheSettings settings = manager.runtime().settings().cache(name, configuration.getSettings());
    configuration.setStatisticsEnabled(
        configuration.isStatisticsEnabled() || settings.statistics());
    configuration.setManagementEnabled(
        configuration.isManagementEnabled() || settings.management());
    Factory<CacheLoader<K, V>> loaders = configuration.getCacheLoaderFactory();
    Factory<CacheWriter<? super K, ? super V>> writers = configuration.getCacheWriterFactory();
    ExpiryPolicy policy = configuration.getExpiryPolicyFactory().create();
    loader = loaders == null ? null : loaders.create();
    definition =
        new CacheDefinition<K, V>(
            name,
            configuration.getKeyType(),
            configuration.getValueType(),
            settings,
            List.copyOf(configuration.getIndexes()),
            policy,
            configuration.isReadThrough() ? loader : null,
            configuration.isWriteThrough() && writers != null
                ? (CacheWriter<K, V>) writers.create()
                : null,
            CacheDefinition.Purpose.GENERAL);
    engine = new CacheEngine<>(manager.runtime(), definition);
    beans = new Beans(manager.getURI(), name);
  }

  /** Does what reaches beyond this object, once the manager has taken the cache. */
  void open() {
    KeystampConfiguration<K, V> initial = snapshot();
    enableStatistics(initial.isStatisticsEnabled());
    enableManagement(initial.isManagementEnabled());
    initial
        .getCacheEntryListenerConfigurations()
        .forEach(listener -> engine.listeners().add(listener, this));
  }

  /**
   * The cache's engine, for Keystamp's own modules too.
   *
   * @throws IllegalStateException if the cache is closed
   */
  public final CacheEngine<K, V> engine() {
    requireOpen();
    return engine;
  }

  /** Also when the cache is closed, since they report that themselves. */
  final AsyncCalls<K, V> asyncCalls() {
    return engine.async();
  }

  final CacheAccess<K, V> access() {
    return engine().access(this::close);
  }

  final Transaction beginTransaction() {
    return ManagerAccess.of(manager).begin(manager.runtime().scheduler().clock().nanos());
  }

  final void requireOpen() {
    if (closed.get()) {
      throw new IllegalStateException("Cache '" + name + "' is closed");
    }
  }

  final @Nullable CacheLoader<K, V> loader() {
    return loader;
  }

  final @Nullable CacheLoader<K, V> readThrough() {
    return definition.readThrough();
  }

  final KeystampConfiguration<K, V> snapshot() {
    synchronized (configuration) {
      return new KeystampConfiguration<>(configuration);
    }
  }

  final void requireTypes(Class<?> keyType, Class<?> valueType) {
    if (!keyType.equals(definition.keyType()) || !valueType.equals(definition.valueType())) {
      throw new ClassCastException(
          "Cache '%s' maps %s to %s, not %s to %s"
              .formatted(
                  name,
                  definition.keyType().getName(),
                  definition.valueType().getName(),
                  keyType.getName(),
                  valueType.getName()));
    }
  }

  final void enableStatistics(boolean enabled) {
    synchronized (configuration) {
      configuration.setStatisticsEnabled(enabled);
      engine.statistics().enable(enabled);
      beans.showStatistics(enabled && !isClosed() ? engine.statistics() : null);
    }
  }

  final void enableManagement(boolean enabled) {
    synchronized (configuration) {
      configuration.setManagementEnabled(enabled);
      beans.showConfiguration(
          enabled && !isClosed() ? new ConfigurationBean(this::snapshot) : null);
    }
  }

  @Override
  public final <C extends Configuration<K, V>> C getConfiguration(Class<C> type) {
    return Unwrapping.as(type, snapshot());
  }

  @Override
  public final void registerCacheEntryListener(CacheEntryListenerConfiguration<K, V> listener) {
    requireOpen();
    synchronized (configuration) {
      configuration.addCacheEntryListenerConfiguration(requireNonNull(listener, "configuration"));
    }
    engine.listeners().add(listener, this);
  }

  @Override
  public final void deregisterCacheEntryListener(CacheEntryListenerConfiguration<K, V> listener) {
    requireOpen();
    synchronized (configuration) {
      configuration.removeCacheEntryListenerConfiguration(
          requireNonNull(listener, "configuration"));
    }
    engine.listeners().remove(listener);
  }

  @Override
  public final String getName() {
    return name;
  }

  @Override
  public final CacheManager getCacheManager() {
    return manager;
  }

  @Override
  public final <T> T unwrap(Class<T> type) {
    return Unwrapping.as(type, type == CacheAccess.class ? access() : this);
  }

  @Override
  public final boolean isClosed() {
    return closed.get();
  }

  @Override
  public final void close() {
    end(CacheEngine::close);
  }

  /** Closes the cache and deletes its data. */
  final void destroy() {
    end(CacheEngine::destroy);
  }

  private void end(Consumer<CacheEngine<K, V>> how) {
    if (!isClosed()) {
      engine.async().close();
    }
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    synchronized (configuration) {
      beans.showStatistics(null);
      beans.showConfiguration(null);
    }
    try {
      how.accept(engine);
    } finally {
      manager.forget(this);
      Closing.quietly(loader);
      Closing.quietly(definition.writeThrough());
      Closing.quietly(definition.policy());
    }
  }
}
