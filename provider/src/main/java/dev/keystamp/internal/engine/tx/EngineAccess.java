package dev.keystamp.internal.engine.tx;

import dev.keystamp.Index;
import dev.keystamp.NotCacheableException;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryTerms;
import dev.keystamp.internal.engine.entry.Refusals;
import dev.keystamp.internal.engine.index.GroupRemovals;
import dev.keystamp.internal.engine.load.Lookups;
import dev.keystamp.internal.engine.scan.Removals;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Outcome;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spi.NewEntry.Group;
import dev.keystamp.spi.Transaction;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A cache as integrations see it. Its own changes take effect at once. */
public final class EngineAccess<K, V> implements CacheAccess<K, V> {
  private final CacheDefinition<K, V> definition;
  private final EntryCodec<K, V> codec;
  private final Refusals refusals;
  private final Lookups<K, V> lookups;
  private final Writes<K, V> writes;
  private final GroupRemovals<K, V> groups;
  private final Removals<K, V> removals;
  private final Holds<K, V> holds;
  private final LastChanges<K, V> lastChanges;
  private final Executor executor;
  private final Runnable onClose;

  public EngineAccess(
      CacheDefinition<K, V> definition,
      EntryCodec<K, V> codec,
      Refusals refusals,
      Lookups<K, V> lookups,
      Writes<K, V> writes,
      GroupRemovals<K, V> groups,
      Removals<K, V> removals,
      Holds<K, V> holds,
      LastChanges<K, V> lastChanges,
      Executor executor,
      Runnable onClose) {
    this.definition = definition;
    this.codec = codec;
    this.refusals = refusals;
    this.lookups = lookups;
    this.writes = writes;
    this.groups = groups;
    this.removals = removals;
    this.holds = holds;
    this.lastChanges = lastChanges;
    this.executor = executor;
    this.onClose = onClose;
  }

  Refusals refusals() {
    return refusals;
  }

  @Override
  public String name() {
    return definition.name();
  }

  @Override
  public boolean throwsOnOutage() {
    return holds.throwsOnOutage();
  }

  @Override
  public CacheView<K, V> in(Transaction transaction) {
    if (!(transaction instanceof EngineTransaction ours)) {
      throw new IllegalArgumentException("A transaction must come from ManagerAccess.begin");
    }
    return new TransactionView<>(this, ours, codec, lookups, holds);
  }

  @Override
  public void keepJournal() {
    lastChanges.keepJournal();
  }

  @Override
  public Lookup<V> lookUp(K key, OnMiss onMiss) {
    return lookups.lookUp(key, onMiss, null);
  }

  @Override
  public List<Lookup<V>> lookUpAll(List<? extends K> keys, OnMiss onMiss) {
    return lookups.lookUpAll(List.copyOf(keys), onMiss, null);
  }

  @Override
  public CompletionStage<Lookup<V>> lookUpAsync(K key, OnMiss onMiss) {
    return lookups.lookUpAsync(key, onMiss, null);
  }

  @Override
  public CompletionStage<List<Lookup<V>>> lookUpAllAsync(List<? extends K> keys, OnMiss onMiss) {
    return lookups.lookUpAllAsync(List.copyOf(keys), onMiss, null);
  }

  @Override
  public FillToken<V> tokenFor(K key, boolean replace) {
    return lookups.tokenFor(key, replace, null);
  }

  @Override
  public boolean contains(K key) {
    return lookups.contains(key);
  }

  @Override
  public void put(K key, NewEntry<V> entry) {
    if (write(key, entry, UnaryOperator.identity()) == null) {
      evict(List.of(key));
    }
  }

  @Override
  public boolean putIfAbsent(K key, NewEntry<V> entry) {
    Outcome<V> outcome = write(key, entry, Intent::ifAbsent);
    return outcome != null && outcome.applied();
  }

  /** Null if there is nothing that can be stored. */
  private @Nullable Outcome<V> write(
      K key, NewEntry<V> entry, UnaryOperator<Intent<K, V>> condition) {
    V value = entry.value();
    if (value == null || lookups.encodedOrNull(key) == null) {
      return null;
    }
    try {
      return writes.apply(condition.apply(Intent.put(key, value).asCopy(EntryTerms.of(entry))));
    } catch (NotCacheableException e) {
      refusals.ofValue(value, e);
      return null;
    }
  }

  @Override
  public void evict(Collection<? extends K> keys) {
    List<K> storable =
        keys.stream()
            .filter(key -> lookups.encodedOrNull(key) != null)
            .<K>map(key -> key)
            .distinct()
            .toList();
    removals.invalidateAgainLater(storable);
    writes.applyAll(storable.stream().map(Intent::<K, V>remove).toList());
  }

  @Override
  @SuppressWarnings("unchecked")
  public void evictGroup(Group group) {
    if (indexKeyOf(group).isPresent()) {
      groups.removeAll((Index<V, Object>) group.index(), group.key());
    }
  }

  /** Empty if the group's key cannot be encoded, in which case no entry is in it. */
  Optional<Bytes> indexKeyOf(Group group) {
    try {
      return Optional.of(new Bytes(codec.indexKey(group)));
    } catch (NotCacheableException e) {
      refusals.ofKey(group.key(), e);
      return Optional.empty();
    }
  }

  @Override
  public void clear() {
    removals.clear();
  }

  @Override
  public List<OptionalLong> lastChanges(List<? extends K> keys) {
    return lastChanges.of(List.copyOf(keys));
  }

  @Override
  public CompletionStage<List<OptionalLong>> lastChangesAsync(List<? extends K> keys) {
    List<K> copy = List.copyOf(keys);
    return CompletableFuture.supplyAsync(() -> lastChanges.of(copy), executor);
  }

  @Override
  public long timeAt(long nanos) {
    return lastChanges.timeAt(nanos);
  }

  @Override
  public void close() {
    onClose.run();
  }
}
