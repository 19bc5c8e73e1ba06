package dev.keystamp.internal.engine.load;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.entry.EntryTerms;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Under {@code put-after-miss=fill}, gives a thread a token for each key that it misses, and makes
 * its next put of that key a fill.
 */
public final class PutsAfterMisses<K, V> {
  /** The oldest go first, and theirs are the loads that found nothing to put. */
  private static final int MAX_TOKENS = 100_000;

  private record Miss(long thread, RedisKey redisKey) {}

  private record MissToken(@Nullable Basis basis, long takenAt) {}

  private final Gateway gateway;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Loads<K, V> loads;
  private final MonotonicClock clock;

  /** Guarded by its own monitor. */
  private final Map<Miss, MissToken> tokens = new LinkedHashMap<>();

  public PutsAfterMisses(
      Gateway gateway,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Loads<K, V> loads,
      MonotonicClock clock) {
    this.gateway = gateway;
    this.codec = codec;
    this.statistics = statistics;
    this.loads = loads;
    this.clock = clock;
  }

  /** Takes tokens for those of the calling thread's readings that have missed. */
  public void noteMisses(List<K> keys, List<Reading<V>> readings) {
    List<Load<K, V>> missed = new ArrayList<>(0);
    List<Load<K, V>> asked = new ArrayList<>(0);
    for (int i = 0; i < keys.size(); i++) {
      Reading<V> reading = readings.get(i);
      if (reading.value() == null) {
        Load<K, V> load = new Load<>(keys.get(i), reading);
        missed.add(load);
        if (reading.result() != Reading.Result.AWAY) {
          asked.add(load);
        }
      }
    }
    if (missed.isEmpty()) {
      return;
    }
    loads.takeTokens(asked, false, false);
    long now = clock.nanos();
    synchronized (tokens) {
      for (Load<K, V> load : missed) {
        tokens.remove(missOf(load.redisKey));
        tokens.put(missOf(load.redisKey), new MissToken(load.basis, now));
      }
      Iterator<MissToken> oldest = tokens.values().iterator();
      while (oldest.hasNext() && (hasRunOut(oldest.next()) || tokens.size() > MAX_TOKENS)) {
        oldest.remove();
      }
    }
  }

  private boolean hasRunOut(MissToken token) {
    return clock.nanos() - token.takenAt > Loads.TOKEN_LIFE.toNanos();
  }

  @SuppressWarnings("deprecation") // Its successor came with Java 19.
  private static Miss missOf(RedisKey redisKey) {
    return new Miss(Thread.currentThread().getId(), redisKey);
  }

  /** Stores the entries that the calling thread has missed, and returns the others. */
  public Map<K, V> fill(Map<? extends K, ? extends V> entries) {
    long start = statistics.start();
    Map<K, V> others = new LinkedHashMap<>();
    List<Load<K, V>> filled = new ArrayList<>();
    entries.forEach(
        (key, value) -> {
          Load<K, V> load = new Load<>(key, codec.keyOf(key), 0);
          MissToken token;
          synchronized (tokens) {
            token = tokens.remove(missOf(load.redisKey));
          }
          if (token == null || hasRunOut(token)) {
            others.put(key, value);
          } else {
            load.basis = token.basis;
            loads.fills().prepare(load, value, EntryTerms.DEFAULT, false);
            filled.add(load);
          }
        });
    loads.fills().sendNow(filled);
    List<Load<K, V>> refused = filled.stream().filter(load -> !load.stored.getNow(false)).toList();
    statistics.changed(filled.size(), 0, 0, filled.size() - refused.size(), 0, start);
    evictContradicted(refused);
    return others;
  }

  /** The put may have been meant as a write after all, so no other value may outlast it. */
  private void evictContradicted(List<Load<K, V>> refused) {
    List<Found> entries =
        gateway.read(refused.stream().map(load -> new Read(load.redisKey, 0, Life.KEEP)).toList());
    List<Op> evictions = new ArrayList<>(0);
    for (int i = 0; i < refused.size(); i++) {
      Load<K, V> load = refused.get(i);
      Envelope entry = entries.get(i).envelope();
      if (entries.get(i).failure() != null) {
        gateway.owe(Write.removal(load.redisKey));
      } else if (entry != null && !holds(entry, requireNonNull(load.encoded).payload())) {
        evictions.add(WriteIf.removalOf(load.redisKey, entry.version()));
      }
    }
    gateway.write(evictions);
  }

  private static boolean holds(Envelope entry, Payload value) {
    return Arrays.equals(
        entry.bytes(),
        entry.payloadAt(),
        entry.bytes().length,
        value.buffer(),
        value.offset(),
        value.buffer().length);
  }
}
