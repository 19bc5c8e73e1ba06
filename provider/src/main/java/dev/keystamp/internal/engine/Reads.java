package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.engine.NearEntries.Held;
import dev.keystamp.internal.engine.Reading.Result;
import dev.keystamp.internal.store.Found;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Read;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Wire.Life;
import dev.keystamp.internal.transport.TransportException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads by key: the near cache, then Redis, then the expiry policy and the statistics. */
public final class Reads<K, V> {
  /** Of a bulk read, only this many entries' bytes are in memory at a time. */
  private static final int STEP = 1024;

  private final Parts<K, V> parts;
  private final @Nullable NearCache<V> near;

  Reads(Parts<K, V> parts, @Nullable NearCache<V> near) {
    this.parts = parts;
    this.near = near;
  }

  /** Reads one entry. It does not load. */
  public Reading<V> get(K key) {
    long start = parts.statistics().start();
    Reading<V> reading = fromNear(key);
    if (reading == null) {
      reading = fromRedis(key);
    }
    return finish(reading, start);
  }

  private Reading<V> fromRedis(K key) {
    Read read = readOf(parts.slotOf(key), 0);
    Drops.Ticket ticket = ticket();
    return decode(key, parts.gateway().read(read), ticket);
  }

  /** Reads many entries, in the order of their keys. It does not load. */
  public List<Reading<V>> getAll(List<K> keys) {
    long start = parts.statistics().start();
    List<Reading<V>> readings = new ArrayList<>(keys.size());
    for (int from = 0; from < keys.size(); from += STEP) {
      readSome(keys.subList(from, Math.min(keys.size(), from + STEP)), readings);
    }
    finish(readings, start);
    return readings;
  }

  private void readSome(List<K> keys, List<Reading<V>> readings) {
    List<@Nullable Reading<V>> local = new ArrayList<>(keys.size());
    List<Read> reads = new ArrayList<>(keys.size());
    for (K key : keys) {
      Reading<V> reading = fromNear(key);
      local.add(reading);
      if (reading == null) {
        reads.add(readOf(parts.slotOf(key), 0));
      }
    }
    Drops.Ticket ticket = ticket();
    Iterator<Found> found = parts.gateway().read(reads).iterator();
    for (int i = 0; i < keys.size(); i++) {
      Reading<V> reading = local.get(i);
      readings.add(reading != null ? reading : decode(keys.get(i), found.next(), ticket));
    }
  }

  /** Tells whether there is an entry, without fetching its value or counting as an access. */
  public boolean contains(K key) {
    if (near != null && near.get(nearKey(key), false) != null) {
      return true;
    }
    Found found = parts.gateway().read(new Read(parts.slotOf(key), Read.NO_VALUE, Life.KEEP));
    TransportException failure = found.failure();
    if (failure != null) {
      parts.gateway().excuseRead(failure);
    }
    return found.state() == Found.State.LIVE;
  }

  private Object nearKey(K key) {
    return NearCache.isPlain(key) ? key : parts.slotOf(key).key();
  }

  private @Nullable Reading<V> fromNear(K key) {
    return near == null ? null : serve(near.get(nearKey(key), true));
  }

  /** Finds an entry in the near cache by a unique index key. */
  @Nullable Reading<V> fromNearBy(byte[] indexKey) {
    return near == null ? null : serve(near.owner(indexKey));
  }

  private @Nullable Reading<V> serve(@Nullable Held<V> held) {
    if (held == null) {
      return null;
    }
    V kept = held.value;
    V value =
        kept == null
            ? parts.coder().decode(held.envelope)
            : held.shared ? kept : parts.coder().copy(kept);
    if (value == null) {
      return null;
    }
    parts.observer().nearHit();
    return new Reading<>(Result.HIT, held.slot, value, held.version);
  }

  /** A read that counts as an access, and whose result the near cache can keep. */
  Read readOf(Slot slot, int options) {
    if (near == null) {
      return new Read(slot, options, parts.expiry().sliding());
    }
    near.prepare(slot.partition());
    return new Read(slot, options | Read.LIFE, parts.expiry().sliding());
  }

  Drops.@Nullable Ticket ticket() {
    return near == null ? null : near.ticket();
  }

  /** Decodes what a read found and, given a ticket, offers it to the near cache. */
  Reading<V> decode(@Nullable K key, Found found, Drops.@Nullable Ticket ticket) {
    Envelope envelope = found.envelope();
    TransportException failure = found.failure();
    if (failure != null) {
      parts.gateway().excuseRead(failure);
      return Reading.without(Result.AWAY, found.slot(), 0);
    }
    if (found.state() != Found.State.LIVE || envelope == null) {
      return Reading.without(
          found.state() == Found.State.ABSENT ? Result.ABSENT : Result.MISS, found.slot(), 0);
    }
    V value = parts.coder().decode(envelope);
    if (value == null) {
      return Reading.without(Result.MISS, found.slot(), envelope.version());
    }
    if (near != null && ticket != null) {
      K known = key != null ? key : parts.coder().decodeKey(found.slot());
      if (known != null) {
        near.admit(ticket, known, found, value, parts.coder());
      }
    }
    return new Reading<>(Result.HIT, found.slot(), value, envelope.version());
  }

  /** Applies the policy and the statistics to a reading that a caller gets. */
  Reading<V> finish(Reading<V> reading, long start) {
    if (start != 0 || !parts.expiry().predictable()) {
      finish(List.of(reading), start);
    }
    return reading;
  }

  void finish(List<Reading<V>> readings, long start) {
    if (!parts.expiry().predictable()) {
      touch(readings);
    }
    int hits = 0;
    for (Reading<V> reading : readings) {
      hits += reading.result() == Result.HIT ? 1 : 0;
    }
    parts.statistics().read(hits, readings.size() - hits, start);
  }

  /** Gives each hit the life that the policy names for an access. */
  void touch(List<Reading<V>> readings) {
    List<Op> touches = new ArrayList<>();
    for (Reading<V> reading : readings) {
      long life = reading.result() == Result.HIT ? parts.expiry().access() : Life.KEEP;
      if (life != Life.KEEP) {
        touches.add(new Op(Op.Kind.TOUCH, reading.slot()).stamp(reading.version()).ttl(life));
      }
    }
    for (var reply : parts.gateway().write(touches)) {
      TransportException failure = reply.failure();
      if (failure != null) {
        parts.gateway().excuseRead(failure);
      }
    }
  }
}
