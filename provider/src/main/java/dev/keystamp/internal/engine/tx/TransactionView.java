package dev.keystamp.internal.engine.tx;

import static java.util.Objects.requireNonNull;

import dev.keystamp.NotCacheableException;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryTerms;
import dev.keystamp.internal.engine.load.Lookups;
import dev.keystamp.internal.engine.load.Snapshot;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spi.NewEntry.Group;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A cache as one transaction sees it: its own changes first, and then Redis. */
final class TransactionView<K, V> implements CacheView<K, V> {
  private final EngineAccess<K, V> atOnce;
  private final EngineTransaction transaction;
  private final EntryCodec<K, V> codec;
  private final Lookups<K, V> lookups;
  private final Holds<K, V> holds;

  TransactionView(
      EngineAccess<K, V> atOnce,
      EngineTransaction transaction,
      EntryCodec<K, V> codec,
      Lookups<K, V> lookups,
      Holds<K, V> holds) {
    this.atOnce = atOnce;
    this.transaction = transaction;
    this.codec = codec;
    this.lookups = lookups;
    this.holds = holds;
  }

  private @Nullable Snapshot snapshot() {
    return transaction.isOpen() ? transaction : null;
  }

  /** The answer for a key that the transaction has changed; null for any other. */
  private @Nullable Lookup<V> own(K key, OnMiss onMiss) {
    Changes<K, V> changes = transaction.changesIn(holds);
    Bytes name = changes == null ? null : lookups.encodedOrNull(key);
    if (changes == null || name == null || !changes.hides(name)) {
      return null;
    }
    Changes.Put<V> put = changes.putOf(name);
    V value = put == null ? null : codec.decode(put.encoded().payload());
    if (value != null) {
      return Lookups.own(value);
    }
    return onMiss == OnMiss.NOTHING ? Lookups.miss() : Lookups.miss(tokenFor(key, false));
  }

  @Override
  public Lookup<V> lookUp(K key, OnMiss onMiss) {
    Lookup<V> own = own(key, onMiss);
    return own != null ? own : lookups.lookUp(key, onMiss, snapshot());
  }

  @Override
  public CompletionStage<Lookup<V>> lookUpAsync(K key, OnMiss onMiss) {
    Lookup<V> own = own(key, onMiss);
    return own != null
        ? CompletableFuture.completedStage(own)
        : lookups.lookUpAsync(key, onMiss, snapshot());
  }

  @Override
  public List<Lookup<V>> lookUpAll(List<? extends K> keys, OnMiss onMiss) {
    List<K> others = new ArrayList<>(keys.size());
    UnaryOperator<List<Lookup<V>>> withOwn = split(keys, onMiss, others);
    return withOwn.apply(lookups.lookUpAll(others, onMiss, snapshot()));
  }

  @Override
  public CompletionStage<List<Lookup<V>>> lookUpAllAsync(List<? extends K> keys, OnMiss onMiss) {
    List<K> others = new ArrayList<>(keys.size());
    UnaryOperator<List<Lookup<V>>> withOwn = split(keys, onMiss, others);
    return lookups.lookUpAllAsync(others, onMiss, snapshot()).thenApply(withOwn);
  }

  /** Lists the keys that Redis is to answer, and returns what merges its answers with the rest. */
  private UnaryOperator<List<Lookup<V>>> split(
      List<? extends K> keys, OnMiss onMiss, List<K> others) {
    List<Optional<Lookup<V>>> own = new ArrayList<>(keys.size());
    for (K key : keys) {
      Lookup<V> answer = own(key, onMiss);
      own.add(Optional.ofNullable(answer));
      if (answer == null) {
        others.add(key);
      }
    }
    return found -> {
      Iterator<Lookup<V>> next = found.iterator();
      return own.stream().map(answer -> answer.orElseGet(next::next)).toList();
    };
  }

  @Override
  public FillToken<V> tokenFor(K key, boolean replace) {
    return lookups.tokenFor(key, replace, snapshot());
  }

  @Override
  public boolean contains(K key) {
    Lookup<V> own = own(key, OnMiss.NOTHING);
    return own != null ? own.status() == Lookup.Status.HIT : lookups.contains(key);
  }

  @Override
  public void put(K key, NewEntry<V> entry) {
    Bytes name = lookups.encodedOrNull(key);
    Changes.Put<V> put = name == null ? null : putOf(entry);
    note(
        changes -> {
          if (name != null) {
            changes.change(key, name, put);
          }
        },
        () -> atOnce.put(key, entry));
  }

  private Changes.@Nullable Put<V> putOf(NewEntry<V> entry) {
    V value = entry.value();
    try {
      return value == null
          ? null
          : new Changes.Put<>(value, codec.encode(value, entry.groups()), EntryTerms.of(entry));
    } catch (NotCacheableException e) {
      atOnce.refusals().ofValue(requireNonNull(value), e);
      return null;
    }
  }

  @Override
  public void evict(Collection<? extends K> keys) {
    Map<Bytes, K> named = new LinkedHashMap<>();
    for (K key : keys) {
      Optional.ofNullable(lookups.encodedOrNull(key)).ifPresent(name -> named.put(name, key));
    }
    note(
        changes -> named.forEach((name, key) -> changes.change(key, name, null)),
        () -> atOnce.evict(keys));
  }

  @Override
  public void evictGroup(Group group) {
    Optional<Bytes> indexKey = atOnce.indexKeyOf(group);
    note(changes -> indexKey.ifPresent(changes::evictGroup), () -> atOnce.evictGroup(group));
  }

  @Override
  public void clear() {
    note(Changes::clear, atOnce::clear);
  }

  private void note(Consumer<Changes<K, V>> change, Runnable ifCompleted) {
    if (!transaction.note(holds, change)) {
      ifCompleted.run();
    }
  }
}
