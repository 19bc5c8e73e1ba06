package dev.keystamp.spi;

import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.NewEntry.Group;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;

/**
 * The reads and changes of one cache, either {@linkplain CacheAccess at once} or {@linkplain
 * CacheAccess#in in a transaction}.
 *
 * <p>A key that cannot be encoded always misses, and a value that cannot be stored evicts. Each is
 * warned of once, and neither throws. A read throws only for a wrong set-up, such as a wrong
 * password, or under {@code on-outage=throw}. A change that is made at once fails as {@code
 * on-outage} says. In a transaction a change is only noted, so it neither blocks nor fails.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface CacheView<K, V> {
  /** Reads one key. A hit is one round trip, or none from the near cache. */
  Lookup<V> lookUp(K key, OnMiss onMiss);

  /**
   * Reads many keys in as many round trips as one, and answers in their order.
   *
   * @throws IllegalArgumentException for {@link OnMiss#LOAD_ONCE}, with which two callers could
   *     wait for each other
   */
  List<Lookup<V>> lookUpAll(List<? extends K> keys, OnMiss onMiss);

  /** Like {@link #lookUp}, without blocking. It may complete on one of Keystamp's threads. */
  CompletionStage<Lookup<V>> lookUpAsync(K key, OnMiss onMiss);

  /** Like {@link #lookUpAll}, without blocking. It may complete on one of Keystamp's threads. */
  CompletionStage<List<Lookup<V>>> lookUpAllAsync(List<? extends K> keys, OnMiss onMiss);

  /**
   * A token without a read. Outside a transaction it costs a round trip, and must be taken before
   * the load. In one it costs none, and is good for whatever the transaction has read.
   *
   * @param replace whether the fill replaces an entry that is there
   */
  FillToken<V> tokenFor(K key, boolean replace);

  /** Whether there is an entry. This fetches no value, and counts as no access. */
  boolean contains(K key);

  /**
   * Replaces an entry. A transaction stores the last value that it put, as it is after the commit,
   * if no other writer came near the key; otherwise it evicts.
   */
  void put(K key, NewEntry<V> entry);

  /** Evicts entries, and voids their loads in flight. */
  void evict(Collection<? extends K> keys);

  /** Evicts the entries of a group, and voids the loads that turn out to be in it. */
  void evictGroup(Group group);

  /** Evicts all entries. */
  void clear();
}
