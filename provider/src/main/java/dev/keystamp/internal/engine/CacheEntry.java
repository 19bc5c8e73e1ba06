package dev.keystamp.internal.engine;

import dev.keystamp.KeystampEntry;

/** An entry as an iterator or a writer gets it. */
record CacheEntry<K, V>(K key, V value, long version) implements KeystampEntry<K, V> {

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
}
