package dev.keystamp;

import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;

/** Keystamp's cache manager. Get it with {@code manager.unwrap(KeystampCacheManager.class)}. */
public interface KeystampCacheManager extends CacheManager {

  /** Opens a cache. Entries that Redis already holds under this name are part of it. */
  @Override
  <K, V, C extends Configuration<K, V>> KeystampCache<K, V> createCache(
      String cacheName, C configuration);

  /**
   * Returns the cache of this name, and creates it if this manager has none, as one step.
   *
   * @throws ClassCastException if the cache is there with other key or value types
   */
  <K, V> KeystampCache<K, V> getOrCreateCache(String cacheName, Configuration<K, V> configuration);
}
