package dev.keystamp.internal.engine.load;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.EntryTerms;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.entry.Refusals;
import dev.keystamp.internal.engine.event.ReportedWrites;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.RepairOps.DropLoaded;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores the results of loads, and ends their leases. Most leave without being awaited: one thread
 * at a time sends all that have gathered.
 */
public final class Fills<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(Fills.class);
  private static final int CHUNK = 1024;
  private static final long MAX_WAITING_BYTES = 64 << 20;

  private final CacheDefinition<K, V> definition;
  private final ReportedWrites writes;
  private final FillsInFlight inFlight;
  private final InvalidationClock nearCopies;
  private final EntryCodec<K, V> codec;
  private final Refusals refusals;
  private final Expiry expiry;
  private final Statistics statistics;
  private final Leases leases;
  private final Executor executor;

  private final Queue<Load<K, V>> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicLong waitingBytes = new AtomicLong();
  private final AtomicBoolean sending = new AtomicBoolean();
  private volatile boolean closed;

  public Fills(
      CacheDefinition<K, V> definition,
      ReportedWrites writes,
      FillsInFlight inFlight,
      InvalidationClock nearCopies,
      EntryCodec<K, V> codec,
      Refusals refusals,
      Expiry expiry,
      Statistics statistics,
      Leases leases,
      Scheduler scheduler) {
    this.definition = definition;
    this.writes = writes;
    this.inFlight = inFlight;
    this.nearCopies = nearCopies;
    this.codec = codec;
    this.refusals = refusals;
    this.expiry = expiry;
    this.statistics = statistics;
    this.leases = leases;
    this.executor = scheduler.executor(Lane.CALLS);
  }

  /** Stores a result whose load began at this time of the server's, if the key has not changed. */
  public void fillSince(K key, RedisKey redisKey, V value, long micros, boolean overwrites) {
    Load<K, V> load = new Load<>(key, redisKey, 0);
    load.basis = Basis.since(micros, overwrites);
    prepareLeniently(load, value, EntryTerms.DEFAULT, false);
    send(List.of(load));
  }

  /** Encodes a load's result as it is now. */
  void prepare(Load<K, V> load, @Nullable V value, EntryTerms terms, boolean remembersAbsence) {
    long absentMillis = remembersAbsence ? definition.settings().absentTtl().toMillis() : 0;
    if (value != null) {
      load.encoded = codec.encode(value, terms.groups());
      load.content = expiry.ofLoad(load.encoded, terms.life(), load.replaces);
    } else {
      load.encoded = absentMillis > 0 ? Encoded.ABSENT : Encoded.NOTHING;
      load.content = load.encoded.content(Math.max(1, absentMillis));
    }
  }

  /**
   * The same. A result that cannot be stored is counted, and removes what it would have replaced.
   */
  void prepareLeniently(
      Load<K, V> load, @Nullable V value, EntryTerms terms, boolean remembersAbsence) {
    try {
      prepare(load, value, terms, remembersAbsence);
    } catch (RuntimeException e) {
      statistics.observer().failedFill();
      refusals.ofValue(requireNonNull(value), e);
      load.content = Content.NONE;
    }
  }

  /**
   * Waits for Redis only if a listener or the caller has to hear of the outcome, or too much waits.
   */
  void send(List<Load<K, V>> loads) {
    if (writes.heard()
        || throwsOnOutage()
        || waitingBytes.get() + loads.stream().mapToLong(Load::weight).sum() > MAX_WAITING_BYTES) {
      sendNow(loads);
    } else {
      sendLater(loads);
    }
  }

  /** Waits for what this JVM has loaded for the same keys before, and not yet stored. */
  void awaitEarlier(List<Load<K, V>> loads) {
    inFlight.await(loads, load -> load.redisKey);
  }

  /** Neither blocks nor throws. */
  void sendLater(List<Load<K, V>> loads) {
    for (Load<K, V> load : loads) {
      if (load.content != null && waitingBytes.get() > MAX_WAITING_BYTES) {
        statistics.observer().failedFill();
        load.content = load.replaces ? Content.NONE : null;
      }
      if (closed || (load.lease == null && (load.basis == null || load.content == null))) {
        settle(load, false);
      } else {
        inFlight.add(load.redisKey, load.stored);
        if (load.replaces) {
          nearCopies.drop(load.redisKey.bytes());
        }
        waitingBytes.addAndGet(load.weight());
        waiting.add(load);
      }
    }
    if (!waiting.isEmpty() && sending.compareAndSet(false, true)) {
      executor.execute(this::drain);
    }
  }

  private void drain() {
    do {
      List<Load<K, V>> some = new ArrayList<>();
      for (Load<K, V> load; some.size() < CHUNK && (load = waiting.poll()) != null; ) {
        some.add(load);
        waitingBytes.addAndGet(-load.weight());
      }
      try {
        sendNow(some);
      } catch (RedisAccessException ignored) {
        // Nobody is there to hear of it, and it has been counted.
      } catch (RuntimeException e) {
        LOG.warn("Cache '{}' met a failure while it stored loaded entries", definition.name(), e);
      } finally {
        sending.set(false);
      }
    } while (!waiting.isEmpty() && sending.compareAndSet(false, true));
  }

  /** Throws what a listener threw or, under {@code on-outage=throw}, a failure of Redis. */
  void sendNow(List<Load<K, V>> loads) {
    List<RuntimeException> failures = new ArrayList<>(0);
    try {
      for (int from = 0; from < loads.size(); from += CHUNK) {
        sendSome(loads.subList(from, Math.min(loads.size(), from + CHUNK)), failures);
      }
    } finally {
      loads.forEach(load -> settle(load, false));
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }

  private void sendSome(List<Load<K, V>> loads, List<RuntimeException> failures) {
    List<Op> ops = new ArrayList<>(loads.size());
    loads.stream()
        .filter(load -> load.mayBeOvertaken)
        .forEach(load -> ops.add(new DropLoaded(load.redisKey)));
    int first = ops.size();
    List<Load<K, V>> filled = new ArrayList<>(loads.size());
    List<Op> releases = new ArrayList<>(0);
    for (Load<K, V> load : loads) {
      if (load.basis != null && load.content != null) {
        ops.add(load.basis.fill(load.redisKey, load.content, writes.wantOldValues()));
        filled.add(load);
      }
      if (load.lease != null && (load.content == null || !(load.basis instanceof Basis.ByToken))) {
        releases.add(load.lease.release(Life.KEEP));
      }
    }
    ops.addAll(releases);
    RuntimeException broken =
        writes.write(
            ops,
            replies -> {
              for (int i = 0; i < filled.size(); i++) {
                count(filled.get(i), replies.get(first + i), failures);
                settle(filled.get(i), replies.get(first + i).applied());
              }
              loads.forEach(load -> settle(load, false));
            });
    if (broken != null) {
      failures.add(broken);
    }
  }

  private void count(Load<K, V> load, Reply reply, List<RuntimeException> failures) {
    if (load.counted && reply.applied() && load.encoded != null) {
      statistics.put(statistics.start());
    }
    RedisAccessException failure = reply.failure();
    if (reply.status() == Status.REFUSED) {
      statistics.observer().refusedFill();
    } else if (failure != null || reply.status() == Status.FULL) {
      statistics.observer().failedFill();
    }
    if (failure != null && throwsOnOutage()) {
      failures.add(failure);
    }
  }

  private boolean throwsOnOutage() {
    return definition.settings().onOutage() == CacheSettings.OnOutage.THROW;
  }

  private void settle(Load<K, V> load, boolean stored) {
    if (!load.stored.isDone()) {
      if (load.lease != null) {
        leases.forget(load.lease);
      }
      load.stored.complete(stored);
    }
  }

  /** Waits, for at most one time-out, for the fills that are on their way. */
  public void close() {
    closed = true;
    if (sending.get()) {
      inFlight.await(inFlight.allSettled());
    }
  }
}
