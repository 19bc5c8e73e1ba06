package dev.keystamp.internal.engine.load;

import dev.keystamp.NotCacheableException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.entry.LoadSource;
import dev.keystamp.internal.engine.entry.Refusals;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.Lookup.Status;
import dev.keystamp.spi.NewEntry;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Reads for an integration, which runs the loader itself. */
public final class Lookups<K, V> {
  private final EntryCodec<K, V> codec;
  private final Refusals refusals;
  private final Reads<K, V> reads;
  private final Loads<K, V> loads;
  private final CacheAside<K, V> cacheAside;
  private final Verifier<K, V> verifier;
  private final Tokens<K, V> tokens;
  private final Function<List<K>, CompletionStage<List<Reading<V>>>> readAsync;
  private final Executor executor;

  public Lookups(
      EntryCodec<K, V> codec,
      Refusals refusals,
      Reads<K, V> reads,
      Function<List<K>, CompletionStage<List<Reading<V>>>> readAsync,
      Loads<K, V> loads,
      CacheAside<K, V> cacheAside,
      Verifier<K, V> verifier,
      Scheduler scheduler) {
    this.codec = codec;
    this.refusals = refusals;
    this.reads = reads;
    this.readAsync = readAsync;
    this.loads = loads;
    this.cacheAside = cacheAside;
    this.verifier = verifier;
    this.tokens = new Tokens<>(loads, verifier);
    this.executor = scheduler.executor(Lane.CALLS);
  }

  /** An answer that Redis had no part in. */
  private record LocalLookup<V>(Status status, @Nullable V value, FillToken<V> token, boolean own)
      implements Lookup<V> {
    @Override
    public boolean storedBefore(long nanos) {
      return own;
    }

    @Override
    public void refreshIfDue(Supplier<NewEntry<V>> loader) {}
  }

  private final class Hit implements Lookup<V> {
    private final Reading<V> reading;

    Hit(Reading<V> reading) {
      this.reading = reading;
    }

    @Override
    public Status status() {
      return Status.HIT;
    }

    @Override
    public @Nullable V value() {
      return reading.value();
    }

    @Override
    public FillToken<V> token() {
      return Tokens.none();
    }

    @Override
    public boolean storedBefore(long nanos) {
      return loads.times().before(reading.redisKey().partition(), reading.version(), nanos);
    }

    @Override
    public void refreshIfDue(Supplier<NewEntry<V>> loader) {
      if (cacheAside.isStale(reading)) {
        cacheAside.refresh(List.of(reading), LoadSource.ofEntry(loader));
      }
    }
  }

  /** A transaction's own value, which is no newer than anything that it reads. */
  public static <V> Lookup<V> own(V value) {
    return new LocalLookup<>(Status.HIT, value, Tokens.none(), true);
  }

  public static <V> Lookup<V> miss(FillToken<V> token) {
    return new LocalLookup<>(Status.MISS, null, token, false);
  }

  /** A miss after which nothing can be stored. */
  public static <V> Lookup<V> miss() {
    return miss(Tokens.none());
  }

  public Lookup<V> lookUp(K key, OnMiss onMiss, @Nullable Snapshot snapshot) {
    Reading<V> reading;
    try {
      reading = reads.get(key);
    } catch (NotCacheableException e) {
      refusals.ofKey(key, e);
      return miss();
    }
    if (!loadsOnce(reading, onMiss, snapshot)) {
      return answer(key, reading, onMiss, snapshot);
    }
    Load<K, V> load = new Load<>(key, reading);
    try (LoadTurn<K, V> turn = turnOf(load, snapshot, Thread.currentThread())) {
      while (turn.ask().isEmpty()) {
        if (turn.finished()) {
          return answered(load);
        }
        turn.pause();
      }
      return miss(tokens.filling(load, snapshot));
    }
  }

  private Lookup<V> answer(K key, Reading<V> reading, OnMiss onMiss, @Nullable Snapshot snapshot) {
    if (reading.result() == Result.HIT) {
      return hit(reading, onMiss, snapshot);
    }
    V loaded =
        reading.result() == Result.MISS && snapshot != null
            ? loadedIn(snapshot, reading.redisKey())
            : null;
    return loaded != null
        ? own(loaded)
        : answerAll(List.of(key), List.of(reading), onMiss, snapshot).get(0);
  }

  /**
   * What a transaction has loaded and not yet stored, unless the key has changed since it began.
   */
  private @Nullable V loadedIn(Snapshot snapshot, RedisKey redisKey) {
    Payload value = snapshot.kept(redisKey);
    return value != null && loads.times().unchangedSince(redisKey, snapshot.beganNanos())
        ? codec.decode(value)
        : null;
  }

  /** No thread waits for a read, or for another's load. */
  public CompletionStage<Lookup<V>> lookUpAsync(K key, OnMiss onMiss, @Nullable Snapshot snapshot) {
    CompletionStage<List<Reading<V>>> read;
    try {
      read = readAsync.apply(List.of(key));
    } catch (NotCacheableException e) {
      refusals.ofKey(key, e);
      return CompletableFuture.completedStage(miss());
    } catch (CacheException tooManyCalls) {
      return CompletableFuture.completedStage(miss());
    }
    return read.thenCompose(
        readings -> {
          Reading<V> reading = readings.get(0);
          if (!loadsOnce(reading, onMiss, snapshot)) {
            boolean atOnce = reading.result() == Result.HIT && !verifier.isOn();
            return CompletableFuture.supplyAsync(
                () -> answer(key, reading, onMiss, snapshot), atOnce ? Runnable::run : executor);
          }
          Load<K, V> load = new Load<>(key, reading);
          LoadTurn<K, V> turn = turnOf(load, snapshot, null);
          return CompletableFuture.completedFuture(turn)
              .thenComposeAsync(same -> askAsync(turn, load, snapshot), executor)
              .whenComplete((lookup, failure) -> turn.close());
        });
  }

  private CompletionStage<Lookup<V>> askAsync(
      LoadTurn<K, V> turn, Load<K, V> load, @Nullable Snapshot snapshot) {
    if (!turn.ask().isEmpty()) {
      return CompletableFuture.completedStage(miss(tokens.filling(load, snapshot)));
    }
    return turn.finished()
        ? CompletableFuture.completedStage(answered(load))
        : turn.paused().thenComposeAsync(woken -> askAsync(turn, load, snapshot), executor);
  }

  private LoadTurn<K, V> turnOf(
      Load<K, V> load, @Nullable Snapshot snapshot, @Nullable Thread thread) {
    return loads.turn(List.of(load), new LoadTurn.Caller(Reason.MISS, true, snapshot, thread));
  }

  private boolean loadsOnce(Reading<V> reading, OnMiss onMiss, @Nullable Snapshot snapshot) {
    return onMiss == OnMiss.LOAD_ONCE
        && reading.result() == Result.MISS
        && (snapshot == null || !snapshot.writes());
  }

  public List<Lookup<V>> lookUpAll(List<K> keys, OnMiss onMiss, @Nullable Snapshot snapshot) {
    if (onMiss == OnMiss.LOAD_ONCE) {
      throw new IllegalArgumentException(
          "Only the look-up of a single key can wait for another's load");
    }
    try {
      return answerAll(keys, reads.getAll(keys), onMiss, snapshot);
    } catch (NotCacheableException e) {
      List<Boolean> refused = keys.stream().map(key -> encodedOrNull(key) == null).toList();
      List<K> rest =
          IntStream.range(0, keys.size()).filter(i -> !refused.get(i)).mapToObj(keys::get).toList();
      Iterator<Lookup<V>> found = answerAll(rest, reads.getAll(rest), onMiss, snapshot).iterator();
      return refused.stream()
          .map(isRefused -> isRefused ? Lookups.<V>miss() : found.next())
          .toList();
    }
  }

  public CompletionStage<List<Lookup<V>>> lookUpAllAsync(
      List<K> keys, OnMiss onMiss, @Nullable Snapshot snapshot) {
    return CompletableFuture.supplyAsync(() -> lookUpAll(keys, onMiss, snapshot), executor);
  }

  /** A key's identity, or null after a warning if it cannot be encoded. */
  public @Nullable Bytes encodedOrNull(K key) {
    try {
      return new Bytes(codec.encodeKey(key));
    } catch (NotCacheableException e) {
      refusals.ofKey(key, e);
      return null;
    }
  }

  private List<Lookup<V>> answerAll(
      List<K> keys, List<Reading<V>> readings, OnMiss onMiss, @Nullable Snapshot snapshot) {
    List<Lookup<V>> answers = new ArrayList<>(keys.size());
    Map<Load<K, V>, Integer> needTokens = null;
    for (int i = 0; i < keys.size(); i++) {
      Reading<V> reading = readings.get(i);
      if (reading.result() == Result.HIT) {
        answers.add(hit(reading, onMiss, snapshot));
      } else if (reading.result() == Result.ABSENT) {
        answers.add(absent());
      } else if (onMiss == OnMiss.NOTHING || reading.result() == Result.AWAY) {
        answers.add(miss());
      } else if (snapshot != null) {
        answers.add(
            miss(tokenIn(snapshot, new Load<>(keys.get(i), reading), reading.version() != 0)));
      } else {
        Load<K, V> load = new Load<>(keys.get(i), reading);
        needTokens = needTokens == null ? new LinkedHashMap<>() : needTokens;
        needTokens.put(load, i);
        answers.add(miss(tokens.filling(load, null)));
      }
    }
    if (needTokens != null) {
      loads.takeTokens(List.copyOf(needTokens.keySet()), false, true).forEach(needTokens::remove);
      needTokens.forEach((load, i) -> answers.set(i, answered(load)));
    }
    return answers;
  }

  private Lookup<V> hit(Reading<V> reading, OnMiss onMiss, @Nullable Snapshot snapshot) {
    boolean verified = onMiss != OnMiss.NOTHING && isVerified(reading, snapshot);
    return verified ? miss(tokens.verifying(reading, snapshot)) : new Hit(reading);
  }

  /** An entry that is newer than a transaction's snapshot may well differ from what that reads. */
  private boolean isVerified(Reading<V> hit, @Nullable Snapshot snapshot) {
    return verifier.picks(hit)
        && (snapshot == null || new Hit(hit).storedBefore(snapshot.beganNanos()));
  }

  private Lookup<V> absent() {
    return new LocalLookup<>(Status.ABSENT, null, Tokens.none(), false);
  }

  private Lookup<V> answered(Load<K, V> load) {
    return load.value == null
        ? absent()
        : new Hit(new Reading<>(Result.HIT, load.redisKey, load.value, load.version));
  }

  public FillToken<V> tokenFor(K key, boolean replace, @Nullable Snapshot snapshot) {
    Load<K, V> load;
    try {
      load = new Load<>(key, codec.keyOf(key), 0);
    } catch (NotCacheableException e) {
      refusals.ofKey(key, e);
      return Tokens.none();
    }
    if (snapshot != null) {
      load.replaces = replace;
      return tokenIn(snapshot, load, replace);
    }
    loads.takeTokens(List.of(load), replace, false);
    return tokens.filling(load, null);
  }

  private FillToken<V> tokenIn(Snapshot snapshot, Load<K, V> load, boolean overwrites) {
    load.basis = loads.times().of(snapshot, load.redisKey.partition(), overwrites);
    return tokens.filling(load, snapshot);
  }

  public boolean contains(K key) {
    return encodedOrNull(key) != null && reads.contains(key);
  }
}
