package dev.keystamp.internal.engine.read;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.gateway.FillsInFlight;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.near.NearCache;
import dev.keystamp.internal.engine.near.NearEntries.Held;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.read.Reading.Result;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.TouchOps.Touch;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads by key: the near cache, then Redis, then the expiry policy and the statistics. */
public final class Reads<K, V> {
  /** Of a bulk read, only this many entries' bytes are in memory at a time. */
  private static final int CHUNK = 1024;

  private final Gateway gateway;
  private final FillsInFlight fills;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Expiry expiry;
  private final Statistics statistics;
  private final @Nullable NearCache<V> near;
  private final MonotonicClock clock;

  public Reads(
      Gateway gateway,
      FillsInFlight fills,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Expiry expiry,
      Statistics statistics,
      @Nullable NearCache<V> near,
      MonotonicClock clock) {
    this.gateway = gateway;
    this.fills = fills;
    this.outages = outages;
    this.codec = codec;
    this.expiry = expiry;
    this.statistics = statistics;
    this.near = near;
    this.clock = clock;
  }

  /** Reads one entry. It does not load. */
  public Reading<V> get(K key) {
    long start = statistics.start();
    Reading<V> reading = fromNear(key);
    if (reading == null) {
      reading = fromRedis(key);
    }
    return finish(reading, start);
  }

  private Reading<V> fromRedis(K key) {
    Read read = readOf(codec.keyOf(key), 0);
    fills.await(read.redisKey());
    InvalidationClock.Ticket ticket = ticket();
    return decode(key, gateway.read(read), ticket);
  }

  /** Reads many entries, in the order of their keys. It does not load. */
  public List<Reading<V>> getAll(List<K> keys) {
    long start = statistics.start();
    List<Reading<V>> readings = new ArrayList<>(keys.size());
    for (int from = 0; from < keys.size(); from += CHUNK) {
      readSome(
          keys.subList(from, Math.min(keys.size(), from + CHUNK)),
          result -> readings.add(result.get()));
    }
    finish(readings, start);
    return readings;
  }

  /** Reads for several callers at once. A key's failure is thrown only to the one who takes it. */
  public List<Supplier<Reading<V>>> getEach(List<K> keys) {
    long start = statistics.start();
    List<Supplier<Reading<V>>> results = new ArrayList<>(keys.size());
    List<Reading<V>> readings = new ArrayList<>(keys.size());
    readSome(
        keys,
        result -> {
          try {
            Reading<V> reading = result.get();
            readings.add(reading);
            results.add(() -> reading);
          } catch (RuntimeException e) {
            results.add(
                () -> {
                  throw e;
                });
          }
        });
    finish(readings, start);
    return results;
  }

  /** Hands over for each key what decodes its reading. */
  private void readSome(List<K> keys, Consumer<Supplier<Reading<V>>> results) {
    List<@Nullable Reading<V>> local = new ArrayList<>(keys.size());
    List<Read> reads = new ArrayList<>(keys.size());
    for (K key : keys) {
      Reading<V> reading = fromNear(key);
      local.add(reading);
      if (reading == null) {
        reads.add(readOf(codec.keyOf(key), 0));
      }
    }
    fills.await(reads, Read::redisKey);
    InvalidationClock.Ticket ticket = ticket();
    Iterator<Found> found = gateway.read(reads).iterator();
    for (int i = 0; i < keys.size(); i++) {
      Reading<V> reading = local.get(i);
      K key = keys.get(i);
      results.accept(() -> reading != null ? reading : decode(key, found.next(), ticket));
    }
  }

  /** Tells whether there is an entry, without fetching its value or counting as an access. */
  public boolean contains(K key) {
    return containsEach(List.of(key)).get(0).getAsBoolean();
  }

  /** The same for several callers at once. */
  public List<BooleanSupplier> containsEach(List<K> keys) {
    boolean[] local = new boolean[keys.size()];
    List<Read> reads = new ArrayList<>(keys.size());
    for (int i = 0; i < local.length; i++) {
      local[i] = near != null && near.get(nearKey(keys.get(i)), false) != null;
      if (!local[i]) {
        reads.add(new Read(codec.keyOf(keys.get(i)), Read.NO_VALUE, Life.KEEP));
      }
    }
    fills.await(reads, Read::redisKey);
    Iterator<Found> found = gateway.read(reads).iterator();
    List<BooleanSupplier> results = new ArrayList<>(local.length);
    for (boolean held : local) {
      Found fetched = held ? null : found.next();
      results.add(() -> fetched == null || isEntry(fetched));
    }
    return results;
  }

  private boolean isEntry(Found found) {
    outages.excuseRead(found.failure());
    return found.state() == Found.State.LIVE;
  }

  private Object nearKey(K key) {
    return NearCache.isPlain(key) ? key : codec.keyOf(key).bytes();
  }

  private @Nullable Reading<V> fromNear(K key) {
    return near == null ? null : serve(near.get(nearKey(key), true));
  }

  /** Finds an entry in the near cache by a unique index key. */
  public @Nullable Reading<V> fromNearBy(byte[] indexKey) {
    return near == null ? null : serve(near.owner(indexKey));
  }

  private @Nullable Reading<V> serve(@Nullable Held<V> held) {
    if (held == null) {
      return null;
    }
    V kept = held.value;
    V value = kept == null ? codec.decode(held.envelope) : held.shared ? kept : codec.copy(kept);
    if (value == null) {
      return null;
    }
    statistics.observer().nearHit();
    return new Reading<>(Result.HIT, held.redisKey, value, held.version);
  }

  /** A read that counts as an access, and whose result the near cache can keep. */
  public Read readOf(RedisKey redisKey, int options) {
    if (near == null) {
      return new Read(redisKey, options, expiry.sliding());
    }
    near.prepare(redisKey.partition());
    return new Read(redisKey, options | Read.LIFE, expiry.sliding());
  }

  public InvalidationClock.@Nullable Ticket ticket() {
    return near == null ? null : near.ticket();
  }

  /** Decodes what a read found and, given a ticket, offers it to the near cache. */
  public Reading<V> decode(
      @Nullable K key, Found found, InvalidationClock.@Nullable Ticket ticket) {
    Envelope envelope = found.envelope();
    RedisAccessException failure = found.failure();
    if (failure != null) {
      outages.excuseRead(failure);
      return Reading.without(Result.AWAY, found.redisKey(), 0);
    }
    if (found.state() != Found.State.LIVE || envelope == null) {
      return Reading.without(
          found.state() == Found.State.ABSENT ? Result.ABSENT : Result.MISS, found.redisKey(), 0);
    }
    V value = codec.decode(envelope);
    if (value == null) {
      return Reading.without(Result.MISS, found.redisKey(), envelope.version());
    }
    if (near != null && ticket != null) {
      K known = key != null ? key : codec.decodeKey(found.redisKey());
      if (known != null) {
        near.admit(ticket, known, found, value, codec);
      }
    }
    return new Reading<>(Result.HIT, found.redisKey(), value, envelope.version());
  }

  /** Applies the policy and the statistics to a reading that a caller gets. */
  public Reading<V> finish(Reading<V> reading, long start) {
    if (!expiry.predictable()) {
      touch(List.of(reading));
    }
    int hit = note(reading);
    statistics.read(hit, 1 - hit, start);
    return reading;
  }

  public void finish(List<Reading<V>> readings, long start) {
    if (!expiry.predictable()) {
      touch(readings);
    }
    int hits = 0;
    for (Reading<V> reading : readings) {
      hits += note(reading);
    }
    statistics.read(hits, readings.size() - hits, start);
  }

  /** Tells the statistics of a look-up's key, and why it missed. Returns 1 for a hit, or 0. */
  private int note(Reading<V> reading) {
    statistics.lookedUp(reading.redisKey());
    if (reading.result() == Result.HIT) {
      return 1;
    }
    statistics.observer().missed(Misses.causeOf(reading, clock));
    return 0;
  }

  /** Gives each hit the life that the policy names for an access. */
  public void touch(List<Reading<V>> readings) {
    List<Op> touches = new ArrayList<>(0);
    for (Reading<V> reading : readings) {
      long life = reading.result() == Result.HIT ? expiry.access() : Life.KEEP;
      if (life != Life.KEEP) {
        touches.add(new Touch(reading.redisKey(), reading.version(), life));
      }
    }
    if (!touches.isEmpty()) {
      gateway.write(touches).forEach(reply -> outages.excuseRead(reply.failure()));
    }
  }
}
