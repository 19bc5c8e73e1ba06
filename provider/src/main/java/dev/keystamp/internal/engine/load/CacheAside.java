package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryTerms;
import dev.keystamp.internal.engine.entry.LoadSource;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.layout.RedisKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads that run a loader: for what is missing, what is no longer fresh, and what is verified. */
public final class CacheAside<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(CacheAside.class);
  private static final Duration REFRESH_BACK_OFF = Duration.ofSeconds(1);

  private final CacheDefinition<K, V> definition;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Scheduler scheduler;
  private final Loads<K, V> loads;
  private final Fills<K, V> fills;
  private final Verifier<K, V> verifier;
  private final BackgroundLoads background;
  private final long freshMicros;
  private final Set<RedisKey> refreshing = ConcurrentHashMap.newKeySet();

  public CacheAside(
      CacheDefinition<K, V> definition,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Scheduler scheduler,
      Loads<K, V> loads,
      Verifier<K, V> verifier) {
    this.definition = definition;
    this.codec = codec;
    this.statistics = statistics;
    this.scheduler = scheduler;
    this.loads = loads;
    this.fills = loads.fills();
    this.verifier = verifier;
    this.background = new BackgroundLoads(scheduler.executor(Lane.LOADS));
    Duration freshFor = definition.settings().freshFor();
    this.freshMicros = freshFor == null ? 0 : TimeUnit.MICROSECONDS.convert(freshFor);
  }

  /** Whether a reading can be returned with nothing more to do. */
  public boolean satisfies(Reading<V> reading) {
    return reading.result() == Result.HIT && freshMicros == 0 && !verifier.isOn();
  }

  /** Completes a reading of one key. */
  public @Nullable V complete(K key, Reading<V> reading, LoadSource<K, V> source) {
    return complete(List.of(key), List.of(reading), source).get(key);
  }

  /** Completes the readings of these keys, with one call of the loader for all misses. */
  public Map<K, V> complete(
      List<K> keys, List<Reading<V>> readings, @Nullable LoadSource<K, V> source) {
    Map<K, V> values = new LinkedHashMap<>(keys.size() * 4 / 3 + 1);
    List<Load<K, V>> misses = new ArrayList<>(0);
    List<Reading<V>> stale = new ArrayList<>(0);
    Map<K, Reading<V>> verified = new LinkedHashMap<>();
    boolean allAway = true;
    for (int i = 0; i < keys.size(); i++) {
      Reading<V> reading = readings.get(i);
      V value = reading.value();
      if (value != null) {
        values.put(keys.get(i), value);
      }
      if (source == null || (reading.result() == Result.ABSENT && source.remembersAbsence())) {
        continue;
      }
      if (value == null) {
        allAway &= reading.result() == Result.AWAY;
        misses.add(new Load<>(keys.get(i), reading));
      } else if (isStale(reading)) {
        stale.add(reading);
      } else if (verifier.picks(reading)) {
        verified.put(keys.get(i), reading);
      }
    }
    if (source != null) {
      refresh(stale, source);
      verify(verified, source);
      if (allAway) {
        run(misses, source, Reason.MISS, true);
      } else {
        load(misses, source, Reason.MISS, true);
      }
    }
    for (Load<K, V> miss : misses) {
      if (miss.value != null) {
        values.put(miss.key, miss.value);
      }
    }
    return values;
  }

  /**
   * Leaves each value, if there is one, in its load.
   *
   * @param forCaller whether a caller gets the values; otherwise storing them is the whole point
   */
  private void load(
      List<Load<K, V>> wanted, LoadSource<K, V> source, Reason reason, boolean forCaller) {
    LoadTurn.Caller caller =
        new LoadTurn.Caller(reason, source.remembersAbsence(), null, Thread.currentThread());
    try (LoadTurn<K, V> turn = loads.turn(wanted, caller)) {
      while (!turn.finished()) {
        List<Load<K, V>> mine = turn.ask();
        if (mine.isEmpty()) {
          turn.pause();
        }
        run(mine, source, reason, forCaller);
      }
    }
  }

  private void run(
      List<Load<K, V>> mine, LoadSource<K, V> source, Reason reason, boolean forCaller) {
    if (mine.isEmpty()) {
      return;
    }
    try {
      Set<K> keys = new LinkedHashSet<>();
      mine.forEach(load -> keys.add(load.key));
      Map<K, ? extends @Nullable V> loaded = callLoader(keys, source);
      EntryTerms terms = source.terms().get();
      for (Load<K, V> load : mine) {
        load.value = loaded.get(load.key);
        if (forCaller) {
          fills.prepareLeniently(load, load.value, terms, source.remembersAbsence());
        } else if (load.value != null || reason != Reason.RELOAD) {
          fills.prepare(load, load.value, terms, source.remembersAbsence());
        }
      }
    } catch (Throwable failure) {
      if (loads.fail(mine, failure, reason == Reason.MISS)) {
        return;
      }
      throw failure;
    }
    try {
      if (forCaller) {
        fills.send(mine);
      } else {
        fills.sendNow(mine);
      }
    } finally {
      loads.share(mine);
    }
  }

  private Map<K, ? extends @Nullable V> callLoader(Set<K> keys, LoadSource<K, V> source) {
    return statistics
        .observer()
        .load(keys.size(), () -> source.load(Collections.unmodifiableSet(keys)));
  }

  private void verify(Map<K, Reading<V>> hits, LoadSource<K, V> source) {
    try {
      Map<K, ? extends @Nullable V> loaded =
          hits.isEmpty() ? Map.of() : callLoader(hits.keySet(), source);
      hits.forEach(
          (key, hit) -> verifier.compare(hit, loaded.get(key), null, source.origin()).run());
    } catch (RuntimeException e) {
      LOG.debug("Cache '{}' could not load an entry to verify it", definition.name(), e);
    }
  }

  /** A version is the server's time of the write, so no JVM's wall clock decides an entry's age. */
  boolean isStale(Reading<V> hit) {
    return freshMicros != 0
        && loads.times().now(hit.redisKey().partition()) - hit.version() > freshMicros;
  }

  void refresh(List<Reading<V>> hits, LoadSource<K, V> source) {
    List<Load<K, V>> due = new ArrayList<>(0);
    for (Reading<V> hit : hits) {
      statistics.observer().staleServe();
      // The caller may change its key object once the call has returned.
      K key = refreshing.contains(hit.redisKey()) ? null : codec.decodeKey(hit.redisKey());
      if (key != null && refreshing.add(hit.redisKey())) {
        due.add(new Load<>(key, hit));
      }
    }
    if (due.isEmpty()) {
      return;
    }
    background.start(
        () -> load(due, source, Reason.REFRESH, false),
        failure -> {
          if (failure != null && !(failure instanceof BackgroundLoads.NotRun)) {
            LOG.warn(
                "Cache '{}' could not refresh an entry, and keeps serving it",
                definition.name(),
                failure);
          }
          scheduler.after(
              failure == null ? Duration.ZERO : REFRESH_BACK_OFF,
              Lane.TIMER,
              () -> due.forEach(load -> refreshing.remove(load.redisKey)));
        });
  }

  /**
   * Loads keys in the background, and hands over null or the failure at the end, whatever it is.
   */
  public void loadAll(
      List<K> keys,
      boolean replace,
      LoadSource<K, V> source,
      Consumer<@Nullable Exception> whenDone) {
    background.start(
        () -> {
          List<Load<K, V>> wanted =
              keys.stream().map(key -> new Load<K, V>(key, codec.keyOf(key), 0)).toList();
          fills.awaitEarlier(wanted);
          load(wanted, source, replace ? Reason.RELOAD : Reason.MISS, false);
        },
        whenDone);
  }

  public void close() {
    background.close();
    verifier.close();
    fills.close();
  }
}
