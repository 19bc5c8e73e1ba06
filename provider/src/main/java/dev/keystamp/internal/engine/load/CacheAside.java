package dev.keystamp.internal.engine.load;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.entry.Source;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.load.Loads.Reason;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.read.Reads;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Commits;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.engine.write.Step;
import dev.keystamp.internal.engine.write.Step.Plan;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.LoadOps.BeginLoad;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Status;
import dev.keystamp.internal.store.op.TouchOps.Ping;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads that load what is missing and refresh what is no longer fresh. */
public final class CacheAside<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(CacheAside.class);
  private static final Duration REFRESH_BACK_OFF = Duration.ofSeconds(1);

  /** Nobody renews a ticket, so it lasts as long as any sensible load. */
  private static final long TICKET_MILLIS = TimeUnit.MINUTES.toMillis(5);

  /**
   * A read's result and, after a miss, the right to store what the caller loads next.
   *
   * @param token 0 if nothing can be stored
   */
  public record Ticket<K, V>(K key, RedisKey redisKey, @Nullable V value, long token) {}

  private final CacheDefinition<K, V> definition;
  private final Store store;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final Statistics statistics;
  private final Scheduler scheduler;
  private final Reads<K, V> reads;
  private final Loads<K, V> loads;
  private final Commits<K, V> commits;
  private final BackgroundLoads background;
  private final long freshMicros;
  private final Set<RedisKey> refreshing = ConcurrentHashMap.newKeySet();

  public CacheAside(
      CacheDefinition<K, V> definition,
      Store store,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Expiry expiry,
      Statistics statistics,
      Scheduler scheduler,
      Reads<K, V> reads,
      Loads<K, V> loads,
      Commits<K, V> commits) {
    this.definition = definition;
    this.store = store;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.expiry = expiry;
    this.statistics = statistics;
    this.scheduler = scheduler;
    this.reads = reads;
    this.loads = loads;
    this.commits = commits;
    this.background = new BackgroundLoads(scheduler.executor(Lane.LOADS));
    Duration freshFor = definition.settings().freshFor();
    this.freshMicros = freshFor == null ? 0 : TimeUnit.MICROSECONDS.convert(freshFor);
  }

  /** Whether a reading can be returned with nothing more to do. */
  public boolean satisfies(Reading<V> reading) {
    return reading.result() == Result.HIT && freshMicros == 0;
  }

  /** Completes a reading of one key. */
  public @Nullable V complete(K key, Reading<V> reading, Source<K, V> source) {
    return complete(List.of(key), List.of(reading), source).get(key);
  }

  /** Completes the readings of these keys, with one call of the loader for all misses. */
  public Map<K, V> complete(
      List<K> keys, List<Reading<V>> readings, @Nullable Source<K, V> source) {
    Map<K, V> values = new LinkedHashMap<>(keys.size() * 4 / 3 + 1);
    List<Step<K, V>> misses = new ArrayList<>(0);
    List<Step<K, V>> stale = new ArrayList<>(0);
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
        misses.add(loads.stepOf(keys.get(i), reading, source.life()));
      } else if (freshMicros != 0 && isStale(reading)) {
        claimRefresh(reading, source, stale);
      }
    }
    if (source != null && !stale.isEmpty()) {
      refresh(stale, source);
    }
    if (source != null && !misses.isEmpty()) {
      if (allAway) {
        loads.loadAndFill(misses, source, Reason.MISS);
      } else {
        loads.load(misses, source, Reason.MISS);
      }
      for (Step<K, V> step : misses) {
        if (step.value != null) {
          values.put(requireNonNull(step.intent.key), step.value);
        }
      }
    }
    return values;
  }

  /** A version is the server's time of the write, so no JVM's wall clock decides an entry's age. */
  private boolean isStale(Reading<V> hit) {
    Partition partition = hit.redisKey().partition();
    if (!partition.clock().recent(System.nanoTime())) {
      store.write(List.of(new Ping(partition)));
    }
    return partition.clock().atLeast(System.nanoTime()) - hit.version() > freshMicros;
  }

  private void claimRefresh(Reading<V> hit, Source<K, V> source, List<Step<K, V>> stale) {
    statistics.observer().staleServe();
    if (refreshing.add(hit.redisKey())) {
      // The caller may change its key object once the call has returned.
      K key = codec.decodeKey(hit.redisKey());
      if (key == null) {
        refreshing.remove(hit.redisKey());
      } else {
        stale.add(loads.stepOf(key, hit, source.life()));
      }
    }
  }

  private void refresh(List<Step<K, V>> steps, Source<K, V> source) {
    Runnable done = () -> steps.forEach(step -> refreshing.remove(step.redisKey));
    Runnable work =
        () -> {
          boolean succeeded = false;
          try {
            loads.load(steps, source, Reason.REFRESH);
            succeeded = true;
          } catch (RuntimeException e) {
            LOG.warn(
                "Cache '{}' could not refresh an entry, and keeps serving it",
                definition.name(),
                e);
          } finally {
            scheduler.after(succeeded ? Duration.ZERO : REFRESH_BACK_OFF, Lane.CHORES, done);
          }
        };
    if (!background.start(work)) {
      done.run();
    }
  }

  /** Loads keys in the background, and hands over null or the failure at the end. */
  public void loadAll(
      List<K> keys, boolean replace, Source<K, V> source, Consumer<@Nullable Exception> whenDone) {
    Runnable work =
        () -> {
          try {
            List<Step<K, V>> steps = new ArrayList<>(keys.size());
            for (K key : keys) {
              steps.add(
                  loads.stepOf(
                      key, Reading.without(Result.MISS, codec.keyOf(key), 0), source.life()));
            }
            loads.load(steps, source, replace ? Reason.RELOAD : Reason.MISS);
          } catch (RuntimeException e) {
            whenDone.accept(e);
            return;
          }
          whenDone.accept(null);
        };
    if (!background.start(work)) {
      whenDone.accept(
          new CacheException("Too many loads are waiting in cache '" + definition.name() + "'"));
    }
  }

  /** Reads a key for a caller that loads by itself. It never waits for another's load. */
  public Ticket<K, V> getOrTicket(K key) {
    return ticket(key, reads.get(key));
  }

  /** Like {@link #getOrTicket}, after a reading that the caller has just made. */
  public Ticket<K, V> ticket(K key, Reading<V> reading) {
    RedisKey redisKey = reading.redisKey();
    if (reading.result() == Result.HIT || reading.result() == Result.AWAY) {
      return new Ticket<K, V>(key, redisKey, reading.value(), 0);
    }
    Reply reply =
        gateway.write(
            new BeginLoad(
                redisKey, /* awaited= */ false, TICKET_MILLIS, reading.version(), false, false));
    RedisAccessException failure = reply.failure();
    if (failure != null) {
      outages.excuseRead(failure);
    }
    V value = reply.status() == Status.PRESENT ? codec.decode(reply.found()) : null;
    return new Ticket<K, V>(
        key,
        redisKey,
        value,
        reply.applied() || reply.status() == Status.LOADING ? reply.stamp() : 0);
  }

  /**
   * Stores what was loaded under a ticket, unless a write has come since, and tells whether it did.
   * It counts as the caller's put.
   *
   * @param value null if there is no such row, which is remembered for a short while
   */
  public boolean fill(Ticket<K, V> ticket, @Nullable V value) {
    long start = statistics.start();
    Step<K, V> step = new Step<>(Intent.remove(ticket.key()), ticket.redisKey());
    commits.prepare(step, Plan.FILL, value);
    if (ticket.token() == 0 || (value == null && definition.settings().absentTtl().isZero())) {
      return false;
    }
    if (value == null) {
      step.encoded = Encoded.ABSENT;
    }
    step.fillStamp = ticket.token();
    loads.fill(List.of(step));
    boolean stored = step.outcome != null && step.outcome.applied();
    if (stored && value != null) {
      statistics.put(start);
    }
    return stored;
  }

  /** The life for {@link Intent#living} of a write that, like a load, should always end. */
  public long boundedLife() {

    return expiry.predictable() && expiry.creation() == Life.ETERNAL
        ? expiry.ofLoad(Life.ETERNAL)
        : Expiry.BY_POLICY;
  }

  /** Gives copies of a value as it is now, or null for one that this manager cannot decode. */
  public Supplier<@Nullable V> snapshot(V value) {
    EntryCodec.Payload payload = codec.encode(value).payload();
    return () -> codec.decode(payload);
  }

  /** A key's identity: equal for the keys that are one entry. */
  public Bytes identify(K key) {
    return new Bytes(codec.encodeKey(key));
  }

  public void close() {
    background.close();
  }
}
