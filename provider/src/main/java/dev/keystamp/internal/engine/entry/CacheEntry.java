package dev.keystamp.internal.engine.entry;

import dev.keystamp.KeystampEntry;
import org.jspecify.annotations.Nullable;

/** An entry as an iterator or a writer gets it. */
public record CacheEntry<K, V>(K key, V value, long version) implements KeystampEntry<K, V> {

  @Override
  public K getKey() {
    return key;
  }

  @Override
  public V getValue() {
    return value;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrapping.as(type, this);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CacheEntry<?, ?> that
        && key.equals(that.key)
        && value.equals(that.value)
        && version == that.version;
  }

  /** Leaves the value out, since a writer may change it while the entry is in a set. */
  @Override
  public int hashCode() {
    return key.hashCode();
  }
}
