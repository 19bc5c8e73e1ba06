package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.concurrent.CoalescedTask;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.member.Departures;
import dev.keystamp.internal.engine.near.InvalidationClock.Ticket;
import dev.keystamp.internal.engine.near.NearEntries.Held;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Serves reads from this JVM's memory while a lease covers them and the entry lives. */
public final class NearCache<V> {
  /** How long hits wait to be reported to Redis together. */
  private static final Duration TOUCH_DELAY = Duration.ofMillis(300);

  /** A sliding entry this close to its end is read from Redis, as its touch could come too late. */
  private static final long SLIDING_MARGIN_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A further condition for a hit, which shares its reading of the clock. */
  @FunctionalInterface
  public interface Permit {
    boolean serves(RedisKey key, long nanos);
  }

  private final NearEntries<V> entries;
  private final Permit permit;
  private final Store store;
  private final NearHolder holder;
  private final long sliding;
  private final Queue<Held<V>> touched = new ConcurrentLinkedQueue<>();
  private final CoalescedTask tidying;
  private final MonotonicClock clock;

  /**
   * Calls Redis only when it is first read.
   *
   * @param id the one under which the cache writes
   * @param sliding the life that an access gives an entry, or {@link Life#KEEP}
   */
  public NearCache(
      CacheSettings settings,
      Store store,
      long id,
      long sliding,
      Permit permit,
      NearLeases leases,
      Departures departures,
      Scheduler scheduler) {
    this.store = store;
    this.sliding = sliding;
    this.permit = permit;
    this.clock = scheduler.clock();
    this.tidying = new CoalescedTask(scheduler, TOUCH_DELAY, Lane.CHORES, this::tidy);
    this.entries =
        new NearEntries<>(settings.nearMaxEntries(), settings.nearMaxBytes(), tidying::request);
    NearMembership.NearMember shared =
        new NearMembership.NearMember(
            id, !settings.nearEventual(), entries, store.channels(), leases, clock);
    this.holder = new NearHolder(store, shared, departures, scheduler);
    leases.prepare();
  }

  /** Where this cache's own writes drop their copies. */
  public InvalidationClock copies() {
    return entries;
  }

  public long size() {
    return entries.size();
  }

  /** Whether it may serve copies now. */
  public boolean leased() {
    return holder.leased();
  }

  /** Whether a key stands for itself here, so that a hit need not encode it. */
  public static boolean isPlain(Object key) {
    return key instanceof Long
        || key instanceof String
        || key instanceof Integer
        || key instanceof UUID;
  }

  /** Finds an entry by a plain key, or by the key in Redis of any other. */
  public @Nullable Held<V> get(Object key, boolean accesses) {
    return usable(entries.get(key), accesses);
  }

  public @Nullable Held<V> owner(byte[] indexKey) {
    return usable(entries.owner(new Bytes(indexKey)), true);
  }

  private @Nullable Held<V> usable(@Nullable Held<V> held, boolean accesses) {
    if (held == null) {
      return null;
    }
    long now = clock.nanos();
    boolean slides = accesses && sliding != Life.KEEP;
    if (!held.membership.serves(held.ticket, now)
        || !permit.serves(held.redisKey, now)
        || held.expiresAt - now <= (slides ? SLIDING_MARGIN_NANOS : 0)) {
      return null;
    }
    entries.noteHit(held, now);
    holder.noteRead(held.membership, now);
    if (slides) {
      held.accessedAt = now;
      if (!held.touchQueued) {
        held.touchQueued = true;
        touched.add(held);
        tidying.request();
      }
    }
    return held;
  }

  /** Makes sure of a membership in a partition that is about to be read. */
  public void prepare(Partition partition) {
    holder.attend(partition);
  }

  public Ticket ticket() {
    return entries.ticket(clock.nanos());
  }

  /** Keeps what a read has found, unless it may have been replaced since the ticket. */
  public void admit(Ticket ticket, Object key, Found found, V value, EntryCodec<?, V> codec) {
    RedisKey redisKey = found.redisKey();
    Envelope envelope = found.envelope();
    NearMembership membership = holder.membershipIn(redisKey.partition());
    if (envelope != null
        && membership != null
        && membership.keeps(ticket.number(), ticket.takenAt())) {
      boolean shared = ValueCodec.isDeeplyImmutable(value);
      V kept = shared ? value : codec.template(value, envelope);
      Held<V> held =
          new Held<>(
              isPlain(key) ? key : redisKey.bytes(),
              redisKey,
              envelope,
              kept,
              shared,
              membership,
              ticket.number());
      held.expiresAt = found.endsAt(ticket.takenAt());
      entries.admit(held);
    }
  }

  private void tidy() {
    long now = clock.nanos();
    entries.purge(held -> held.membership.keeps(held.ticket, now));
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
    long now = clock.nanos();
    List<Read> touches = new ArrayList<>(due.size());
    for (Held<V> held : due) {
      held.touchQueued = false;
      long life = sliding - Math.max(0, TimeUnit.NANOSECONDS.toMillis(now - held.accessedAt));
      touches.add(
          new Read(held.redisKey, Read.NO_VALUE | Read.ONLY_LONGER | Read.LIFE, Math.max(1, life)));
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

  public void close() {
    holder.close();
    tidy();
  }
}
