package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.engine.Drops.Ticket;
import dev.keystamp.internal.engine.NearEntries.Held;
import dev.keystamp.internal.store.Bytes;
import dev.keystamp.internal.store.Found;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Read;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.Wire.Life;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Serves reads from this JVM's memory while a lease covers them and the entry lives. */
final class NearCache<V> {
  /** How long a partition's entries and lease are kept with no read, at least. */
  static final Duration STAY = Duration.ofMinutes(2);

  /** A sliding entry this close to its end is read from Redis, as its touch could come too late. */
  private static final long SLIDING_MARGIN_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final NearEntries<V> entries;
  private final Store store;
  private final NearHolder holder;
  private final long sliding;
  private final Queue<Held<V>> touched = new ConcurrentLinkedQueue<>();
  private final Ticker tidying;

  NearCache(NearEntries<V> entries, Store store, NearHolder holder, long sliding, Workers workers) {
    this.entries = entries;
    this.store = store;
    this.sliding = sliding;
    this.holder = holder;
    this.tidying = new Ticker(workers, NearHolder.TICK, this::tidy);
  }

  /** Whether a key stands for itself here, so that a hit need not encode it. */
  static boolean isPlain(Object key) {
    return key instanceof Long
        || key instanceof String
        || key instanceof Integer
        || key instanceof UUID;
  }

  /** Finds an entry by a plain key, or by the key in Redis of any other. */
  @Nullable Held<V> get(Object key, boolean accesses) {
    return usable(entries.get(key), accesses);
  }

  @Nullable Held<V> owner(byte[] indexKey) {
    return usable(entries.owner(new Bytes(indexKey)), true);
  }

  private @Nullable Held<V> usable(@Nullable Held<V> held, boolean accesses) {
    if (held == null) {
      return null;
    }
    long now = System.nanoTime();
    boolean slides = accesses && sliding != Life.KEEP;
    if (!held.lease.covers(held.ticket, now)
        || held.expiresAt - now <= (slides ? SLIDING_MARGIN_NANOS : 0)) {
      return null;
    }
    entries.noteHit(held, now);
    if (slides) {
      held.accessedAt = now;
      if (!held.touchQueued) {
        held.touchQueued = true;
        touched.add(held);
      }
    }
    return held;
  }

  /** Makes sure of a lease in a partition that is about to be read. */
  void prepare(Partition partition) {
    if (holder.attend(partition)) {
      tidying.start();
    }
  }

  Ticket ticket() {
    return entries.ticket();
  }

  /** Keeps what a read has found, unless it may have been replaced since the ticket. */
  void admit(Ticket ticket, Object key, Found found, V value, Coder<?, V> coder) {
    Slot slot = found.slot();
    Envelope envelope = found.envelope();
    NearLease lease = holder.leaseOf(slot.partition());
    if (envelope != null && lease != null && lease.covers(ticket.number(), ticket.takenAt())) {
      boolean shared = ValueCodec.isDeeplyImmutable(value);
      V kept = shared ? value : coder.template(value, envelope);
      Held<V> held =
          new Held<>(
              isPlain(key) ? key : slot.key(),
              slot,
              envelope,
              kept,
              shared,
              lease,
              ticket.number());
      held.expiresAt = found.endsAt(ticket.takenAt());
      entries.admit(held);
    }
  }

  private void tidy() {
    long now = System.nanoTime();
    entries.purge(held -> held.lease.holds(held.ticket, now));
    sendTouches();
  }

  /** Gives each entry that was hit here the life that it would have had from a read in Redis. */
  private void sendTouches() {
    List<Held<V>> due = new ArrayList<>();
    for (int left = touched.size(); left > 0; left--) {
      Held<V> held = touched.poll();
      if (held != null) {
        due.add(held);
      }
    }
    long now = System.nanoTime();
    List<Read> touches = new ArrayList<>(due.size());
    for (Held<V> held : due) {
      held.touchQueued = false;
      long life = sliding - Math.max(0, TimeUnit.NANOSECONDS.toMillis(now - held.accessedAt));
      touches.add(
          new Read(held.slot, Read.NO_VALUE | Read.ONLY_LONGER | Read.LIFE, Math.max(1, life)));
    }
    List<Found> results = store.read(touches);
    for (int i = 0; i < results.size(); i++) {
      if (results.get(i).state() == Found.State.LIVE) {
        due.get(i).expiresAt = results.get(i).endsAt(now);
      } else {
        entries.remove(due.get(i));
      }
    }
  }

  /** Comes after the holder has closed, which leaves all entries to be freed. */
  void close() {
    tidying.close();
    tidy();
  }
}
