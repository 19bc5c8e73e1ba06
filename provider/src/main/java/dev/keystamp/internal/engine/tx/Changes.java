package dev.keystamp.internal.engine.tx;

import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.EntryTerms;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.store.layout.Bytes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one transaction has changed in one cache, and how much of that it holds. */
final class Changes<K, V> {
  /** A value to store after the commit. */
  record Put<V>(V value, Encoded encoded, EntryTerms terms) {}

  /** One key's last change. */
  static final class OfKey<K, V> {
    final K key;
    final Bytes name;

    /** Null for an eviction. */
    volatile @Nullable Put<V> put;

    /** The token of its hold, or 0. */
    long token;

    boolean existed;

    OfKey(K key, Bytes name) {
      this.key = key;
      this.name = name;
    }

    Intent<K, V> intent() {
      Put<V> last = put;
      return last == null ? Intent.remove(key) : Intent.put(key, last.value).asCopy(last.terms);
    }
  }

  /** Some of the changes. */
  record ChangeSet<K, V>(List<OfKey<K, V>> keys, List<Bytes> groups, boolean everything) {}

  /** Tells this holder of the cache, and with 1 added of its groups, from others. */
  final long id = ThreadLocalRandom.current().nextLong(1, 1L << 52);

  /** When the transaction began. */
  final long beganNanos;

  /** Held during round trips. It guards the next two fields, and the keys' tokens. */
  final ReentrantLock talking = new ReentrantLock();

  long heldAt;
  boolean released;

  private final Map<Bytes, OfKey<K, V>> byName = new HashMap<>();
  private final List<OfKey<K, V>> keys = new ArrayList<>();
  private final Set<Bytes> groups = new LinkedHashSet<>();
  private boolean cleared;
  private int keysHeld;
  private int groupsHeld;
  private boolean clearHeld;

  Changes(long beganNanos) {
    this.beganNanos = beganNanos;
  }

  synchronized void change(K key, Bytes name, @Nullable Put<V> put) {
    OfKey<K, V> change = byName.computeIfAbsent(name, same -> new OfKey<>(key, name));
    change.put = put;
    if (byName.size() > keys.size()) {
      keys.add(change);
    }
  }

  synchronized void evictGroup(Bytes indexKey) {
    groups.add(indexKey);
    dropPuts(put -> put.encoded.indexKeys().stream().map(Bytes::new).anyMatch(indexKey::equals));
  }

  synchronized void clear() {
    cleared = true;
    dropPuts(put -> true);
  }

  /** Turns puts into evictions. */
  synchronized void dropPuts(Predicate<Put<V>> which) {
    for (OfKey<K, V> change : keys) {
      Put<V> put = change.put;
      if (put != null && which.test(put)) {
        change.put = null;
      }
    }
  }

  /** What the transaction has last put under a key, if that still stands. */
  synchronized @Nullable Put<V> putOf(Bytes name) {
    OfKey<K, V> change = byName.get(name);
    return change == null ? null : change.put;
  }

  /** Whether Redis may have what the transaction has replaced. A key does not tell its groups. */
  synchronized boolean hides(Bytes name) {
    return cleared || !groups.isEmpty() || byName.containsKey(name);
  }

  /** Returns what has been noted since the last call, which from now on counts as held. */
  synchronized ChangeSet<K, V> takeUnheld() {
    ChangeSet<K, V> unheld =
        new ChangeSet<>(
            List.copyOf(keys.subList(keysHeld, keys.size())),
            groups.stream().skip(groupsHeld).toList(),
            cleared && !clearHeld);
    keysHeld = keys.size();
    groupsHeld = groups.size();
    clearHeld = cleared;
    return unheld;
  }

  synchronized boolean hasUnheld() {
    return keysHeld < keys.size() || groupsHeld < groups.size() || cleared != clearHeld;
  }

  synchronized ChangeSet<K, V> held() {
    return new ChangeSet<>(
        List.copyOf(keys.subList(0, keysHeld)),
        groups.stream().limit(groupsHeld).toList(),
        clearHeld);
  }

  synchronized ChangeSet<K, V> all() {
    return new ChangeSet<>(List.copyOf(keys), List.copyOf(groups), cleared);
  }
}
