package dev.keystamp.internal.engine;

import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Store;

/** The parts of one cache that all its operations use. */
record Parts<K, V>(
    Definition<K, V> definition,
    Store store,
    Gateway gateway,
    Coder<K, V> coder,
    Expiry expiry,
    Statistics statistics,
    Workers workers) {

  String name() {
    return definition.name();
  }

  CacheSettings settings() {
    return definition.settings();
  }

  Observer observer() {
    return statistics.observer();
  }

  Slot slotOf(K key) {
    return store.slotOf(coder.encodeKey(key));
  }
}
