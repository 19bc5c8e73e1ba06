package dev.keystamp.internal.engine.async;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.async.CallOrder.Access;
import dev.keystamp.internal.engine.async.Gatherer.GatheredCall;
import dev.keystamp.internal.engine.async.Job.JobKind;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.LoadSource;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.load.CacheAside;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Outcome;
import dev.keystamp.internal.engine.write.Writes;
import dev.keystamp.internal.engine.write.Writes.Attempt;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a cache's calls away from their callers. It adds no rule of its own: it only says what each
 * call touches and what it may wait for. Its methods throw if they do not accept a call.
 */
public final class AsyncCalls<K, V> {
  private static final String SEVERAL_NODES = "";

  private final CacheDefinition<K, V> definition;
  private final Store store;
  private final EntryCodec<K, V> codec;
  private final Reads<K, V> reads;
  private final Writes<K, V> writes;
  private final CacheAside<K, V> cacheAside;
  private final Listeners<K, V> listeners;
  private final AsyncQueue queue;
  private final Gatherer<K, Supplier<Reading<V>>> gets;
  private final Gatherer<K, BooleanSupplier> checks;
  private final Gatherer<Intent<K, V>, Attempt<V>> changes;

  public AsyncCalls(
      CacheDefinition<K, V> definition,
      Store store,
      EntryCodec<K, V> codec,
      Scheduler scheduler,
      Reads<K, V> reads,
      Writes<K, V> writes,
      CacheAside<K, V> cacheAside,
      Listeners<K, V> listeners,
      AsyncThreads threads) {
    this.definition = definition;
    this.store = store;
    this.codec = codec;
    this.reads = reads;
    this.writes = writes;
    this.cacheAside = cacheAside;
    this.listeners = listeners;
    this.queue =
        new AsyncQueue(definition.name(), definition.settings().leaseWait(), threads, scheduler);
    this.gets = new Gatherer<>(queue, threads.reads, reads::getEach);
    this.checks = new Gatherer<>(queue, threads.reads, reads::containsEach);
    this.changes = new Gatherer<>(queue, threads.writeBatches, writes::attemptEach);
  }

  /** Reads these distinct keys, and loads nothing. The shape must not block. */
  public <T extends @Nullable Object> CompletionStage<T> read(
      List<K> keys, Function<List<Reading<V>>, T> shape) {
    Job<T> job = readOf(keys);
    lookUp(job, keys, readings -> job.succeed(shape.apply(readings)));
    return job.stage;
  }

  /** Reads these distinct keys, and gives the values of those that have an entry. */
  public CompletionStage<Map<K, V>> readAll(List<K> keys) {
    return read(keys, readings -> cacheAside.complete(keys, readings, null));
  }

  /** Tells whether a key has an entry. */
  public CompletionStage<Boolean> contains(K key) {
    List<K> keys = List.of(key);
    Job<Boolean> job = readOf(keys);
    checks.add(
        nodeOf(job),
        new GatheredCall<>(job, keys, found -> job.succeed(found.get(0).getAsBoolean())));
    return job.stage;
  }

  /**
   * A read that loads its misses. Only a miss waits for a loader's thread, and it gives up its
   * place in the order first, so that a later write can overtake the load as it would any other.
   */
  public <T extends @Nullable Object> CompletionStage<T> load(
      List<K> keys, LoadSource<K, V> source, Function<Map<K, V>, T> shape) {
    Job<T> job = readOf(keys);
    lookUp(
        job,
        keys,
        readings -> {
          Supplier<T> rest = () -> shape.apply(cacheAside.complete(keys, readings, source));
          List<Reading<V>> open = new ArrayList<>(readings);
          open.removeIf(reading -> answers(reading, source));
          if (open.isEmpty()) {
            job.succeed(rest.get());
          } else if (open.stream().allMatch(reading -> reading.result() == Result.HIT)) {
            job.rest = rest; // It may have to ask Redis for the right to refresh them.
          } else {
            alone(new Job<>(JobKind.LOAD, Access.NONE, job.keys, 0, job.stage), rest);
          }
        });
    return job.stage;
  }

  private boolean answers(Reading<V> reading, LoadSource<K, V> source) {
    return cacheAside.satisfies(reading)
        || (reading.result() == Result.ABSENT && source.remembersAbsence());
  }

  private <T extends @Nullable Object> Job<T> readOf(List<K> keys) {
    Set<Bytes> names = namesOf(keys, codec::encodeKey);
    return new Job<>(JobKind.READ, Access.READ, names, 0, new CompletableFuture<>());
  }

  private void lookUp(Job<?> job, List<K> keys, Consumer<List<Reading<V>>> then) {
    if (Gatherer.isSmall(job, keys.size())) {
      gets.add(
          nodeOf(job),
          new GatheredCall<>(
              job, keys, found -> then.accept(found.stream().map(Supplier::get).toList())));
    } else {
      queue.addAlone(job, () -> then.accept(reads.getAll(keys)));
    }
  }

  /** A read of keys that it cannot name. */
  public <T extends @Nullable Object> CompletionStage<T> search(Supplier<T> call) {
    return unnamed(JobKind.READ, Access.READ_ANY, call);
  }

  /** The same, where it may run a loader. */
  public <T extends @Nullable Object> CompletionStage<T> searchOrLoad(Supplier<T> call) {
    return unnamed(JobKind.LOAD, Access.READ_ANY, call);
  }

  /** Makes one change. The caller may change the intent's values as soon as this returns. */
  public <T extends @Nullable Object> CompletionStage<T> write(
      Intent<K, V> intent, Function<Outcome<V>, T> shape) {
    List<Intent<K, V>> intents = List.of(intent);
    Job<T> job = writeOf(intents);
    if (!gathers(job, intents)) {
      return alone(job, () -> shape.apply(writes.apply(intent)));
    }
    Consumer<List<Attempt<V>>> then =
        attempts -> {
          Attempt<V> attempt = attempts.get(0);
          if (attempt.hasToWait()) {
            job.rest = () -> shape.apply(attempt.finish());
          } else {
            job.succeed(shape.apply(attempt.finish()));
          }
        };
    changes.add(nodeOf(job), new GatheredCall<>(job, intents, then));
    return job.stage;
  }

  /** Makes changes of distinct keys that have no condition, and so wait for no lock. */
  public CompletionStage<@Nullable Void> writeAll(List<Intent<K, V>> intents) {
    Job<@Nullable Void> job = this.<@Nullable Void>writeOf(intents);
    if (gathers(job, intents)) {
      Consumer<List<Attempt<V>>> then =
          attempts -> {
            attempts.forEach(Attempt::finish);
            job.succeed(null);
          };
      changes.add(nodeOf(job), new GatheredCall<>(job, intents, then));
    } else {
      queue.addAlone(
          job,
          () -> {
            writes.applyAll(intents);
            job.succeed(null);
          });
    }
    return job.stage;
  }

  private <T extends @Nullable Object> Job<T> writeOf(List<Intent<K, V>> intents) {
    boolean hooked = listeners.any();
    long valueBytes = 0;
    for (Intent<K, V> intent : intents) {
      boolean runsUserCode = writes.runsUserCode(intent);
      valueBytes += intent.detach(codec, runsUserCode);
      hooked |= runsUserCode;
    }
    Set<Bytes> names = namesOf(intents, intent -> requireNonNull(intent.name()));
    return new Job<>(
        hooked ? JobKind.HOOKED : JobKind.WRITE,
        Access.WRITE,
        names,
        valueBytes,
        new CompletableFuture<>());
  }

  private boolean gathers(Job<?> job, List<Intent<K, V>> intents) {
    return job.kind == JobKind.WRITE
        && Gatherer.isSmall(job, intents.size())
        && !intents.isEmpty()
        && writes.redisCanDecide(intents.get(0));
  }

  /** A write of keys that it cannot name. */
  public <T extends @Nullable Object> CompletionStage<T> writeAny(Supplier<T> call) {
    boolean hooked = definition.writeThrough() != null || listeners.any();
    return unnamed(hooked ? JobKind.HOOKED : JobKind.WRITE, Access.WRITE_ANY, call);
  }

  private <T extends @Nullable Object> CompletionStage<T> unnamed(
      JobKind kind, Access access, Supplier<T> call) {
    return alone(new Job<>(kind, access, Set.of(), 0, new CompletableFuture<T>()), call);
  }

  private <T extends @Nullable Object> CompletionStage<T> alone(Job<T> job, Supplier<T> call) {
    queue.addAlone(job, () -> job.succeed(call.get()));
    return job.stage;
  }

  private String nodeOf(Job<?> job) {
    String node = null;
    for (Bytes name : job.keys) {
      String its = store.nodeOf(name.array());
      if (node != null && !node.equals(its)) {
        return SEVERAL_NODES;
      }
      node = its;
    }
    return node == null ? SEVERAL_NODES : node;
  }

  private static <I> Set<Bytes> namesOf(List<I> items, Function<I, byte[]> nameOf) {
    if (items.size() == 1) {
      return Set.of(new Bytes(nameOf.apply(items.get(0))));
    }
    Set<Bytes> names = new HashSet<>(items.size() * 4 / 3 + 1);
    items.forEach(item -> names.add(new Bytes(nameOf.apply(item))));
    return names;
  }

  /** Gives accepted calls a while to finish and fails the rest. The cache must still be open. */
  public void close() {
    queue.close();
  }
}
