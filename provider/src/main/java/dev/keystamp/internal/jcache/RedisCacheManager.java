package dev.keystamp.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.engine.ManagerMonitor;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.engine.entry.Unwrapping;
import dev.keystamp.internal.inspect.ManagerInspector;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.inspect.Inspector;
import dev.keystamp.spi.observe.Monitor;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The names of caches belong to a manager, and their data to Redis. */
public final class RedisCacheManager implements KeystampCacheManager {
  private static final Logger LOG = LoggerFactory.getLogger(RedisCacheManager.class);

  private final CachingProvider provider;
  private final URI uri;
  private final ClassLoader loader;
  private final Properties properties;
  private final Consumer<RedisCacheManager> onClose;
  private final ManagerRuntime runtime;
  private final FrameworkCaches frameworks;
  private final Map<String, RedisCache<?, ?>> caches = new ConcurrentHashMap<>();
  private final ReentrantLock creating = new ReentrantLock();
  private final AtomicBoolean toldOfMissingCache = new AtomicBoolean();
  private final AtomicBoolean closed = new AtomicBoolean();

  /** Reads the settings, and connects to nothing yet. */
  public RedisCacheManager(
      CachingProvider provider,
      URI uri,
      ClassLoader loader,
      Properties properties,
      Consumer<RedisCacheManager> onClose) {
    this(provider, uri, loader, properties, Settings.load(uri, loader, properties), onClose);
  }

  /** Takes settings that the caller has gathered. The URI and the properties are only shown. */
  public RedisCacheManager(
      CachingProvider provider,
      URI uri,
      ClassLoader loader,
      Properties properties,
      Settings settings,
      Consumer<RedisCacheManager> onClose) {
    this.provider = provider;
    this.uri = Settings.withoutSecrets(uri);
    this.loader = loader;
    this.properties = properties;
    this.onClose = onClose;
    this.runtime = new ManagerRuntime(settings, loader);
    this.frameworks = new FrameworkCaches(this, runtime);
  }

  /** What this manager's caches share, for Keystamp's own modules too. */
  public ManagerRuntime runtime() {
    return runtime;
  }

  @Override
  public <K, V, C extends Configuration<K, V>> KeystampCache<K, V> createCache(
      String name, C configuration) {
    creating.lock();
    try {
      if (find(name) != null) {
        throw new CacheException("This manager already has a cache named '" + name + "'");
      }
      RedisCache<K, V> cache = new RedisCache<>(this, name, copyOf(configuration));
      caches.put(name, cache);
      boolean opened = false;
      try {
        cache.open();
        opened = true;
      } finally {
        if (!opened) {
          cache.close();
        }
      }
      return cache;
    } finally {
      creating.unlock();
    }
  }

  private static <K, V> KeystampConfiguration<K, V> copyOf(Configuration<K, V> configuration) {
    if (!requireNonNull(configuration, "configuration").isStoreByValue()) {
      throw new UnsupportedOperationException(
          "Keystamp stores copies in Redis, so it cannot store by reference");
    }
    return configuration instanceof CompleteConfiguration<K, V> complete
        ? new KeystampConfiguration<>(complete)
        : new KeystampConfiguration<K, V>()
            .setTypes(configuration.getKeyType(), configuration.getValueType());
  }

  @Override
  public <K, V> KeystampCache<K, V> getOrCreateCache(
      String name, Configuration<K, V> configuration) {
    creating.lock();
    try {
      RedisCache<K, V> cache = find(name);
      if (cache == null) {
        return createCache(name, configuration);
      }
      cache.requireTypes(configuration.getKeyType(), configuration.getValueType());
      return cache;
    } finally {
      creating.unlock();
    }
  }

  @Override
  public <K, V> @Nullable Cache<K, V> getCache(String name, Class<K> keyType, Class<V> valueType) {
    RedisCache<K, V> cache = find(name);
    requireNonNull(keyType, "keyType");
    requireNonNull(valueType, "valueType");
    if (cache == null) {
      return onDemand(name, new KeystampConfiguration<K, V>().setTypes(keyType, valueType));
    }
    cache.requireTypes(keyType, valueType);
    return cache;
  }

  @Override
  public <K, V> @Nullable Cache<K, V> getCache(String name) {
    RedisCache<K, V> cache = find(name);
    return cache != null ? cache : onDemand(name, new KeystampConfiguration<K, V>());
  }

  private <K, V> @Nullable Cache<K, V> onDemand(String name, Configuration<K, V> configuration) {
    if (runtime.settings().createsOnDemand()) {
      return getOrCreateCache(name, configuration);
    }
    // A framework reports this null with no remedy. It is no warning, as many callers go on to
    // create the cache.
    if (!toldOfMissingCache.getAndSet(true)) {
      LOG.info(
          "No cache named '{}' has been created. If that ends in an error, set"
              + " keystamp.create-on-demand=true, or in Spring Boot add keystamp-spring-boot-starter.",
          name);
    }
    return null;
  }

  @SuppressWarnings("unchecked")
  <K, V> @Nullable RedisCache<K, V> find(String name) {
    requireOpen();
    return (RedisCache<K, V>) caches.get(requireNonNull(name, "cacheName"));
  }

  @Override
  public Iterable<String> getCacheNames() {
    requireOpen();
    return List.copyOf(caches.keySet());
  }

  /** Deletes the data of that name, whether or not this manager has the cache open. */
  @Override
  public void destroyCache(String name) {
    RedisCache<Object, Object> cache = find(name);
    (cache != null ? cache : new RedisCache<>(this, name, new KeystampConfiguration<>())).destroy();
  }

  void forget(ManagedCache<?, ?> cache) {
    caches.remove(cache.getName(), cache);
  }

  @Override
  public void enableManagement(String name, boolean enabled) {
    RedisCache<?, ?> cache = find(name);
    if (cache != null) {
      cache.enableManagement(enabled);
    }
  }

  @Override
  public void enableStatistics(String name, boolean enabled) {
    RedisCache<?, ?> cache = find(name);
    if (cache != null) {
      cache.enableStatistics(enabled);
    }
  }

  @Override
  public void close() {
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    onClose.accept(this);
    runtime.beginClosing();
    for (RedisCache<?, ?> cache : openCaches()) {
      try {
        cache.close();
      } catch (RuntimeException e) {
        LOG.warn("Could not close cache '{}'", cache.getName(), e);
      }
    }
    frameworks.close();
    runtime.close();
  }

  /** Waits for a creation that is under way. */
  private List<RedisCache<?, ?>> openCaches() {
    creating.lock();
    try {
      return List.copyOf(caches.values());
    } finally {
      creating.unlock();
    }
  }

  @Override
  public boolean isClosed() {
    return closed.get();
  }

  private void requireOpen() {
    if (isClosed()) {
      throw new IllegalStateException("The cache manager for " + uri + " is closed");
    }
  }

  @Override
  public CachingProvider getCachingProvider() {
    return provider;
  }

  @Override
  public URI getURI() {
    return uri;
  }

  @Override
  public ClassLoader getClassLoader() {
    return loader;
  }

  @Override
  public Properties getProperties() {
    return properties;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    if (type == Following.class) {
      return type.cast(runtime.follows());
    }
    if (type == ManagerAccess.class) {
      return type.cast(frameworks);
    }
    if (type == Inspector.class) {
      return type.cast(new ManagerInspector(this, runtime));
    }
    return Unwrapping.as(type, type == Monitor.class ? new ManagerMonitor(runtime) : this);
  }
}
