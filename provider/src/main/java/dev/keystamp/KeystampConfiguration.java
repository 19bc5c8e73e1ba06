package dev.keystamp;

import dev.keystamp.internal.config.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/**
 * A cache's configuration with indexes and Keystamp's own settings, which win over those from files
 * and the environment.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class KeystampConfiguration<K, V> extends MutableConfiguration<K, V> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_INDEXES = 32;

  /** Indexes hold functions, so a configuration that has any cannot be serialized. */
  @SuppressWarnings("serial")
  private final List<Index<V, ?>> indexes = new ArrayList<>();

  private final LinkedHashMap<String, String> settings = new LinkedHashMap<>();

  /** Starts from JCache's defaults. */
  public KeystampConfiguration() {}

  /** Starts from a copy of another configuration. */
  public KeystampConfiguration(CompleteConfiguration<K, V> other) {
    super(other);
    if (other instanceof KeystampConfiguration<K, V> ours) {
      indexes.addAll(ours.indexes);
      settings.putAll(ours.settings);
    }
  }

  /**
   * Adds an index, which every write of this JVM then maintains.
   *
   * @throws IllegalArgumentException if one of that name is there already, or 32 are
   */
  public KeystampConfiguration<K, V> addIndex(Index<V, ?> index) {
    if (indexes.stream().anyMatch(other -> other.name().equals(index.name()))) {
      throw new IllegalArgumentException("There is already an index named '" + index.name() + "'");
    }
    if (indexes.size() == MAX_INDEXES) {
      throw new IllegalArgumentException("A cache has at most " + MAX_INDEXES + " indexes");
    }
    indexes.add(Objects.requireNonNull(index, "index"));
    return this;
  }

  /**
   * Sets any cache setting by the name and in the form that a settings file uses, as in {@code
   * set("near.max-entries", "10000")}.
   *
   * @throws javax.cache.CacheException if the name or the value is wrong
   */
  public KeystampConfiguration<K, V> set(String setting, String value) {
    Settings.checkCacheSetting(setting, value);
    settings.put(setting, value);
    return this;
  }

  /** Sets {@code ttl}, the life of an entry after each write. */
  public KeystampConfiguration<K, V> setTtl(Duration ttl) {
    return set("ttl", ttl.toString());
  }

  /** Sets {@code near.max-entries}, which turns the near cache on. */
  public KeystampConfiguration<K, V> setNearMaxEntries(long entries) {
    return set("near.max-entries", Long.toString(entries));
  }

  /** The indexes, in the order in which they were added. */
  public List<Index<V, ?>> getIndexes() {
    return Collections.unmodifiableList(indexes);
  }

  /** The settings that were set here. */
  public Map<String, String> getSettings() {
    return Collections.unmodifiableMap(settings);
  }

  @Override
  public KeystampConfiguration<K, V> setTypes(Class<K> keys, Class<V> values) {
    super.setTypes(keys, values);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> addCacheEntryListenerConfiguration(
      CacheEntryListenerConfiguration<K, V> listener) {
    super.addCacheEntryListenerConfiguration(listener);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> removeCacheEntryListenerConfiguration(
      CacheEntryListenerConfiguration<K, V> listener) {
    super.removeCacheEntryListenerConfiguration(listener);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> setCacheLoaderFactory(
      Factory<? extends CacheLoader<K, V>> factory) {
    super.setCacheLoaderFactory(factory);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> setCacheWriterFactory(
      Factory<? extends CacheWriter<? super K, ? super V>> factory) {
    super.setCacheWriterFactory(factory);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> setExpiryPolicyFactory(
      Factory<? extends ExpiryPolicy> factory) {
    super.setExpiryPolicyFactory(factory);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> setReadThrough(boolean enabled) {
    super.setReadThrough(enabled);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> setWriteThrough(boolean enabled) {
    super.setWriteThrough(enabled);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> setStatisticsEnabled(boolean enabled) {
    super.setStatisticsEnabled(enabled);
    return this;
  }

  @Override
  public KeystampConfiguration<K, V> setManagementEnabled(boolean enabled) {
    super.setManagementEnabled(enabled);
    return this;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (other instanceof KeystampConfiguration<?, ?> ours) {
      return super.equals(other) && indexes.equals(ours.indexes) && settings.equals(ours.settings);
    }
    return super.equals(other) && indexes.isEmpty() && settings.isEmpty();
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }
}
