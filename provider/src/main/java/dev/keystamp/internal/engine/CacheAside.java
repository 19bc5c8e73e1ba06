package dev.keystamp.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.Coder.Encoded;
import dev.keystamp.internal.engine.Loads.Reason;
import dev.keystamp.internal.engine.Reading.Result;
import dev.keystamp.internal.engine.Step.Plan;
import dev.keystamp.internal.store.Bytes;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Reply.Status;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Wire.Life;
import dev.keystamp.internal.store.Wire.Option;
import dev.keystamp.internal.transport.TransportException;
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
  public record Ticket<K, V>(K key, Slot slot, @Nullable V value, long token) {}

  private final Parts<K, V> parts;
  private final Reads<K, V> reads;
  private final Loads<K, V> loads;
  private final Commits<K, V> commits;
  private final Background background;
  private final long freshMicros;
  private final Set<Slot> refreshing = ConcurrentHashMap.newKeySet();

  CacheAside(Parts<K, V> parts, Reads<K, V> reads, Loads<K, V> loads, Commits<K, V> commits) {
    this.parts = parts;
    this.reads = reads;
    this.loads = loads;
    this.commits = commits;
    this.background = new Background(parts.workers().loads());
    Duration freshFor = parts.settings().freshFor();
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
    Partition partition = hit.slot().partition();
    if (!partition.clock().recent(System.nanoTime())) {
      parts.store().write(List.of(new Op(Kind.PING, partition)));
    }
    return partition.clock().atLeast(System.nanoTime()) - hit.version() > freshMicros;
  }

  private void claimRefresh(Reading<V> hit, Source<K, V> source, List<Step<K, V>> stale) {
    parts.observer().staleServe();
    if (refreshing.add(hit.slot())) {
      // The caller may change its key object once the call has returned.
      K key = parts.coder().decodeKey(hit.slot());
      if (key == null) {
        refreshing.remove(hit.slot());
      } else {
        stale.add(loads.stepOf(key, hit, source.life()));
      }
    }
  }

  private void refresh(List<Step<K, V>> steps, Source<K, V> source) {
    Runnable done = () -> steps.forEach(step -> refreshing.remove(step.slot));
    Runnable work =
        () -> {
          boolean succeeded = false;
          try {
            loads.load(steps, source, Reason.REFRESH);
            succeeded = true;
          } catch (RuntimeException e) {
            LOG.warn(
                "Cache '{}' could not refresh an entry, and keeps serving it", parts.name(), e);
          } finally {
            var unused = parts.workers().after(succeeded ? Duration.ZERO : REFRESH_BACK_OFF, done);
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
                      key, Reading.without(Result.MISS, parts.slotOf(key), 0), source.life()));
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
          new CacheException("Too many loads are waiting in cache '" + parts.name() + "'"));
    }
  }

  /** Reads a key for a caller that loads by itself. It never waits for another's load. */
  public Ticket<K, V> getOrTicket(K key) {
    return ticket(key, reads.get(key));
  }

  /** Like {@link #getOrTicket}, after a reading that the caller has just made. */
  public Ticket<K, V> ticket(K key, Reading<V> reading) {
    Slot slot = reading.slot();
    if (reading.result() == Result.HIT || reading.result() == Result.AWAY) {
      return new Ticket<K, V>(key, slot, reading.value(), 0);
    }
    Reply reply =
        parts
            .gateway()
            .write(
                new Op(Kind.TICKET, slot)
                    .ttl(TICKET_MILLIS)
                    .stamp(reading.version())
                    .with(Option.RECORD));
    TransportException failure = reply.failure();
    if (failure != null) {
      parts.gateway().excuseRead(failure);
    }
    V value = reply.status() == Status.PRESENT ? parts.coder().decode(reply.found()) : null;
    return new Ticket<K, V>(
        key, slot, value, reply.applied() || reply.status() == Status.LOADING ? reply.stamp() : 0);
  }

  /**
   * Stores what was loaded under a ticket, unless a write has come since, and tells whether it did.
   * It counts as the caller's put.
   *
   * @param value null if there is no such row, which is remembered for a short while
   */
  public boolean fill(Ticket<K, V> ticket, @Nullable V value) {
    long start = parts.statistics().start();
    Step<K, V> step = new Step<>(Intent.remove(ticket.key()), ticket.slot());
    commits.prepare(step, Plan.FILL, value);
    if (ticket.token() == 0 || (value == null && parts.settings().absentTtl().isZero())) {
      return false;
    }
    if (value == null) {
      step.encoded = Encoded.ABSENT;
    }
    step.fillStamp = ticket.token();
    loads.fill(List.of(step));
    boolean stored = step.outcome != null && step.outcome.applied();
    if (stored && value != null) {
      parts.statistics().put(start);
    }
    return stored;
  }

  /** The life for {@link Intent#living} of a write that, like a load, should always end. */
  public long boundedLife() {
    Expiry expiry = parts.expiry();
    return expiry.predictable() && expiry.creation() == Life.ETERNAL
        ? expiry.ofLoad(Life.ETERNAL)
        : Expiry.BY_POLICY;
  }

  /** Gives copies of a value as it is now, or null for one that this manager cannot decode. */
  public Supplier<@Nullable V> snapshot(V value) {
    Coder.Payload payload = parts.coder().encode(value).payload();
    return () -> parts.coder().decode(payload);
  }

  /** A key's identity: equal for the keys that are one entry. */
  public Bytes identify(K key) {
    return new Bytes(parts.coder().encodeKey(key));
  }

  void close() {
    background.close();
  }
}
