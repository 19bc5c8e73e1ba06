package dev.keystamp.internal.jcache;

import static java.util.Objects.requireNonNull;

import dev.keystamp.AsyncKeystampCache;
import dev.keystamp.Change;
import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisAccessException;
import dev.keystamp.Versioned;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.entry.LoadSource;
import dev.keystamp.internal.engine.load.PutsAfterMisses;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Outcome;
import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.NewEntry.Group;
import dev.keystamp.spi.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.CacheException;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CompletionListener;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.EntryProcessorResult;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cache's operations: each checks its arguments, picks an engine call and shapes the result. */
public final class RedisCache<K, V> extends ManagedCache<K, V> implements KeystampCache<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(RedisCache.class);

  RedisCache(RedisCacheManager manager, String name, KeystampConfiguration<K, V> configuration) {
    super(manager, name, configuration);
  }

  @Override
  public @Nullable V get(K key) {
    CacheEngine<K, V> engine = engine();
    Reading<V> reading = engine.reads().get(key(key));
    CacheLoader<K, V> loader = readThrough();
    PutsAfterMisses<K, V> fills = engine.putsAfterMisses();
    if (fills != null) {
      fills.noteMisses(List.of(key), List.of(reading));
    }
    return loader == null || engine.cacheAside().satisfies(reading)
        ? reading.value()
        : engine.cacheAside().complete(key, reading, LoadSource.through(loader));
  }

  @Override
  public Map<K, V> getAll(Set<? extends K> keys) {
    CacheLoader<K, V> loader = readThrough();
    return getAll(keys(keys), loader == null ? null : LoadSource.throughAll(loader));
  }

  private Map<K, V> getAll(List<K> keys, @Nullable LoadSource<K, V> source) {
    CacheEngine<K, V> engine = engine();
    List<Reading<V>> readings = engine.reads().getAll(keys);
    PutsAfterMisses<K, V> fills = engine.putsAfterMisses();
    if (fills != null && source == null) {
      fills.noteMisses(keys, readings);
    }
    return engine.cacheAside().complete(keys, readings, source);
  }

  @Override
  public boolean containsKey(K key) {
    return engine().reads().contains(key(key));
  }

  @Override
  public void loadAll(
      Set<? extends K> keys, boolean replace, @Nullable CompletionListener listener) {
    List<K> wanted = keys(keys);
    CacheLoader<K, V> loader = loader();
    if (loader == null) {
      complete(listener, null);
    } else {
      engine()
          .cacheAside()
          .loadAll(
              wanted,
              replace,
              LoadSource.throughAll(loader),
              failure -> complete(listener, failure));
    }
  }

  private void complete(@Nullable CompletionListener listener, @Nullable Exception failure) {
    if (listener != null && failure == null) {
      listener.onCompletion();
    } else if (listener != null) {
      listener.onException(failure);
    } else if (failure != null) {
      LOG.warn("loadAll failed in cache '{}'", getName(), failure);
    }
  }

  @Override
  public void put(K key, V value) {
    Intent<K, V> put = putting(key, value);
    PutsAfterMisses<K, V> fills = engine().putsAfterMisses();
    if (fills == null || !fills.fill(Map.of(key, value)).isEmpty()) {
      apply(put);
    }
  }

  @Override
  public @Nullable V getAndPut(K key, V value) {
    return apply(putting(key, value).returningOld()).old();
  }

  @Override
  public void putAll(Map<? extends K, ? extends V> map) {
    List<Intent<K, V>> puts = puttingAll(map);
    PutsAfterMisses<K, V> fills = engine().putsAfterMisses();
    engine().writes().applyAll(fills == null ? puts : puttingAll(fills.fill(map)));
  }

  List<Intent<K, V>> puttingAll(Map<? extends K, ? extends V> map) {
    requireOpen();
    List<Intent<K, V>> puts = new ArrayList<>(requireNonNull(map, "map").size());
    map.forEach((key, value) -> puts.add(putting(key, value)));
    return puts;
  }

  @Override
  public boolean putIfAbsent(K key, V value) {
    return apply(putting(key, value).ifAbsent()).applied();
  }

  @Override
  public boolean remove(K key) {
    return apply(removing(key)).existed();
  }

  @Override
  public boolean remove(K key, V oldValue) {
    return apply(removing(key).ifEquals(requireNonNull(oldValue, "oldValue"))).applied();
  }

  @Override
  public @Nullable V getAndRemove(K key) {
    return apply(removing(key).returningOld()).old();
  }

  @Override
  public boolean replace(K key, V oldValue, V newValue) {
    return apply(putting(key, newValue).ifEquals(requireNonNull(oldValue, "oldValue"))).applied();
  }

  @Override
  public boolean replace(K key, V value) {
    return apply(putting(key, value).ifPresent()).applied();
  }

  @Override
  public @Nullable V getAndReplace(K key, V value) {
    return apply(putting(key, value).ifPresent().returningOld()).old();
  }

  @Override
  public void removeAll(Set<? extends K> keys) {
    engine().writes().applyAll(keys(keys).stream().map(this::removing).toList());
  }

  @Override
  public void removeAll() {
    engine().removals().removeAll();
  }

  @Override
  public void clear() {
    engine().removals().clear();
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> @Nullable T invoke(K key, EntryProcessor<K, V, T> processor, Object... arguments) {
    return (T) apply(processing(key, processor, arguments)).result();
  }

  Intent<K, V> processing(K key, EntryProcessor<K, V, ?> processor, Object[] arguments) {
    key(key);
    requireNonNull(processor, "entryProcessor");
    return Intent.process(key, entry -> process(processor, entry, arguments));
  }

  private <T> @Nullable T process(
      EntryProcessor<K, V, T> processor, MutableEntry<K, V> entry, Object[] arguments) {
    try {
      return processor.process(entry, arguments);
    } catch (EntryProcessorException e) {
      throw e;
    } catch (Exception e) {
      throw new EntryProcessorException(e);
    }
  }

  @Override
  public <T> Map<K, EntryProcessorResult<T>> invokeAll(
      Set<? extends K> keys, EntryProcessor<K, V, T> processor, Object... arguments) {
    List<K> all = keys(keys);
    requireNonNull(processor, "entryProcessor");
    Map<K, EntryProcessorResult<T>> results = new LinkedHashMap<>();
    Iterator<Supplier<Outcome<V>>> outcomes =
        engine()
            .writes()
            .processAll(
                all.stream()
                    .map(
                        key ->
                            Intent.<K, V>process(
                                key, entry -> process(processor, entry, arguments)))
                    .toList())
            .iterator();
    for (K key : all) {
      try {
        @SuppressWarnings("unchecked")
        T result = (T) outcomes.next().get().result();
        if (result != null) {
          results.put(key, () -> result);
        }
      } catch (CacheException e) {
        results.put(
            key,
            () -> {
              throw e instanceof EntryProcessorException ? e : new EntryProcessorException(e);
            });
      }
    }
    return results;
  }

  @Override
  public Iterator<Entry<K, V>> iterator() {
    return engine().iterator();
  }

  @Override
  public void put(K key, V value, Duration ttl) {
    apply(putting(key, value).living(Expiry.lifeOf(ttl)));
  }

  @Override
  public @Nullable V getOrLoad(K key, Function<? super K, ? extends @Nullable V> loader) {
    return getOrLoad(key, Expiry.BY_POLICY, loader);
  }

  @Override
  public @Nullable V getOrLoad(
      K key, Duration ttl, Function<? super K, ? extends @Nullable V> loader) {
    return getOrLoad(key, Expiry.lifeOf(ttl), loader);
  }

  private @Nullable V getOrLoad(
      K key, long life, Function<? super K, ? extends @Nullable V> loader) {
    CacheEngine<K, V> engine = engine();
    requireNonNull(loader, "loader");
    Reading<V> reading = engine.reads().get(key(key));
    return engine.cacheAside().satisfies(reading)
        ? reading.value()
        : engine.cacheAside().complete(key, reading, LoadSource.<K, V>of(loader, life));
  }

  @Override
  public Map<K, V> getAllOrLoad(
      Collection<? extends K> keys, Function<Set<K>, ? extends Map<K, ? extends V>> loader) {
    return getAll(keys(keys), LoadSource.<K, V>ofAll(requireNonNull(loader, "loader")));
  }

  @Override
  public Change changing(K key) {
    return changingAll(List.of(key(key)));
  }

  @Override
  public Change changingAll(Collection<? extends K> keys) {
    List<K> all = keys(keys);
    return hold(view -> view.evict(all));
  }

  @Override
  public <I> Change changingAllBy(Index<V, I> index, I indexKey) {
    Group group = new Group(requireNonNull(index, "index"), requireNonNull(indexKey, "indexKey"));
    return hold(view -> view.evictGroup(group));
  }

  /** Whether the source commits is never learnt, so no value is stored and no writer called. */
  private Change hold(Consumer<CacheView<K, V>> what) {
    Transaction transaction = beginTransaction();
    what.accept(access().in(transaction));
    try {
      transaction.prepare();
    } catch (RedisAccessException e) {
      transaction.complete(Transaction.Outcome.ROLLED_BACK);
      throw e;
    }
    return () -> transaction.complete(Transaction.Outcome.UNKNOWN);
  }

  @Override
  public void invalidate(K key) {
    engine().removals().invalidate(List.of(key(key)));
  }

  @Override
  public void invalidateAll(Collection<? extends K> keys) {
    engine().removals().invalidate(keys(keys));
  }

  @Override
  public <I> @Nullable V getBy(Index<V, I> index, I indexKey) {
    return engine().indexLookups().get(index, requireNonNull(indexKey, "indexKey"));
  }

  @Override
  public <I> @Nullable V getOrLoadBy(
      Index<V, I> index,
      I indexKey,
      Function<? super I, ? extends @Nullable V> loader,
      Function<? super V, ? extends K> keyOf) {
    CacheEngine<K, V> engine = engine();
    requireNonNull(indexKey, "indexKey");
    requireNonNull(loader, "loader");
    return engine
        .indexLoads()
        .getOrLoad(index, indexKey, () -> loader.apply(indexKey), requireNonNull(keyOf, "keyOf"));
  }

  @Override
  public <I> Map<K, V> getAllBy(Index<V, I> index, I indexKey) {
    return engine().indexLookups().getAll(index, requireNonNull(indexKey, "indexKey"));
  }

  @Override
  public <I> long removeAllBy(Index<V, I> index, I indexKey) {
    return engine().groups().removeAll(index, requireNonNull(indexKey, "indexKey"));
  }

  @Override
  public @Nullable Versioned<V> getVersioned(K key) {
    return versioned(engine().reads().get(key(key)));
  }

  static <V> @Nullable Versioned<V> versioned(Reading<V> reading) {
    V value = reading.value();
    return value == null ? null : new Versioned<>(value, reading.version());
  }

  @Override
  public long putVersioned(K key, V value) {
    return apply(putting(key, value)).version();
  }

  @Override
  public boolean replaceIfVersion(K key, long version, V value) {
    return apply(putting(key, value).ifVersion(version)).applied();
  }

  @Override
  public boolean removeIfVersion(K key, long version) {
    return apply(removing(key).ifVersion(version)).applied();
  }

  @Override
  public boolean putIfNewer(K key, V value, long sourceVersion) {
    return apply(putting(key, value).ifNewer(sourceVersion)).applied();
  }

  @Override
  public boolean removeIfNewer(K key, long sourceVersion) {
    return apply(removing(key).ifNewer(sourceVersion)).applied();
  }

  @Override
  public AsyncKeystampCache<K, V> async() {
    return new AsyncRedisCache<>(this, asyncCalls());
  }

  private Outcome<V> apply(Intent<K, V> intent) {
    return engine().writes().apply(intent);
  }

  Intent<K, V> putting(K key, V value) {
    return Intent.put(key(key), requireNonNull(value, "value"));
  }

  Intent<K, V> removing(K key) {
    return Intent.remove(key(key));
  }

  /** A closed cache is reported before a null argument. */
  K key(K key) {
    requireOpen();
    return requireNonNull(key, "key");
  }

  List<K> keys(Collection<? extends K> keys) {
    requireOpen();
    List<K> distinct =
        new ArrayList<>(
            requireNonNull(keys, "keys") instanceof Set ? keys : new LinkedHashSet<>(keys));
    distinct.forEach(key -> requireNonNull(key, "key"));
    return distinct;
  }
}
