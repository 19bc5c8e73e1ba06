package dev.keystamp.internal.engine.async;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.async.AsyncQueue.Kind;
import dev.keystamp.internal.engine.async.CallOrder.Access;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.Source;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.load.CacheAside;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.store.layout.Bytes;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a cache's blocking calls on other threads. It adds no rule of its own: it only says what
 * each call touches and what it may wait for. Its methods throw if they do not accept a call.
 */
public final class AsyncCalls<K, V> {
  private final CacheDefinition<K, V> definition;
  private final EntryCodec<K, V> codec;
  private final Reads<K, V> reads;
  private final CacheAside<K, V> cacheAside;
  private final Listeners<K, V> listeners;
  private final AsyncQueue queue;

  public AsyncCalls(
      CacheDefinition<K, V> definition,
      EntryCodec<K, V> codec,
      Scheduler scheduler,
      Reads<K, V> reads,
      CacheAside<K, V> cacheAside,
      Listeners<K, V> listeners,
      AsyncThreads threads) {
    this.definition = definition;
    this.codec = codec;
    this.reads = reads;
    this.cacheAside = cacheAside;
    this.listeners = listeners;
    this.queue =
        new AsyncQueue(definition.name(), definition.settings().leaseWait(), threads, scheduler);
  }

  /** Returns an equal value that the caller cannot change. */
  public V snapshot(V value) {
    if (ValueCodec.isDeeplyImmutable(requireNonNull(value, "value"))) {
      return value;
    }
    V copy = codec.decode(codec.encode(value).payload());
    if (copy == null) {
      throw new CacheException(
          "Cache '%s' could not read back a %s"
              .formatted(definition.name(), value.getClass().getName()));
    }
    return copy;
  }

  /** A read of these keys that runs no loader. */
  public <T extends @Nullable Object> CompletionStage<T> read(List<K> keys, Supplier<T> call) {
    return submit(Kind.PLAIN, Access.READ, keys, call);
  }

  /** A read of keys that it cannot name. */
  public <T extends @Nullable Object> CompletionStage<T> search(Supplier<T> call) {
    return submit(Kind.PLAIN, Access.READ_ANY, List.of(), call);
  }

  /** The same, where it may run a loader. */
  public <T extends @Nullable Object> CompletionStage<T> searchOrLoad(Supplier<T> call) {
    return submit(Kind.LOAD, Access.READ_ANY, List.of(), call);
  }

  /** A write of these keys. */
  public <T extends @Nullable Object> CompletionStage<T> write(
      Collection<K> keys, Supplier<T> call) {
    return submit(kindOfWrites(), Access.WRITE, keys, call);
  }

  /** A write that runs a processor. */
  public <T extends @Nullable Object> CompletionStage<T> process(K key, Supplier<T> call) {
    return submit(Kind.HOOKED, Access.WRITE, List.of(key), call);
  }

  /** A write of keys that it cannot name. */
  public <T extends @Nullable Object> CompletionStage<T> writeAny(Supplier<T> call) {
    return submit(kindOfWrites(), Access.WRITE_ANY, List.of(), call);
  }

  private Kind kindOfWrites() {
    return definition.writeThrough() != null || listeners.any() ? Kind.HOOKED : Kind.PLAIN;
  }

  /**
   * A read that loads its misses. Only a miss waits for a loader's thread, and it gives up its
   * place in the order first, so that a later write can overtake the load as it would any other.
   */
  public <T extends @Nullable Object> CompletionStage<T> load(
      List<K> keys, Source<K, V> source, Function<Map<K, V>, T> shape) {
    CompletableFuture<T> stage = new CompletableFuture<>();
    Supplier<Runnable> lookUp =
        () -> {
          List<Reading<V>> readings = reads.getAll(keys);
          Supplier<Runnable> rest =
              completing(stage, () -> shape.apply(cacheAside.complete(keys, readings, source)));
          if (readings.stream().allMatch(reading -> answers(reading, source))) {
            return rest.get();
          }
          queue.add(Kind.LOAD, Access.NONE, Set.of(), stage, rest);
          return () -> {};
        };
    queue.add(Kind.PLAIN, Access.READ, namesOf(keys), stage, lookUp);
    return stage;
  }

  private boolean answers(Reading<V> reading, Source<K, V> source) {
    return reading.result() == Result.HIT
        || (reading.result() == Result.ABSENT && source.remembersAbsence());
  }

  private <T extends @Nullable Object> CompletionStage<T> submit(
      Kind kind, Access access, Collection<K> keys, Supplier<T> call) {
    CompletableFuture<T> stage = new CompletableFuture<>();
    queue.add(kind, access, namesOf(keys), stage, completing(stage, call));
    return stage;
  }

  private static <T extends @Nullable Object> Supplier<Runnable> completing(
      CompletableFuture<T> stage, Supplier<T> call) {
    return () -> {
      T result = call.get();
      return () -> stage.complete(result);
    };
  }

  private Set<Bytes> namesOf(Collection<K> keys) {
    Set<Bytes> names = new HashSet<>(keys.size() * 4 / 3 + 1);
    keys.forEach(key -> names.add(new Bytes(codec.encodeKey(key))));
    return names;
  }

  /** Gives accepted calls a while to finish and fails the rest. The cache must still be open. */
  public void close() {
    queue.close();
  }
}
