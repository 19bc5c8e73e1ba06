package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.near.NearLease.Health;
import dev.keystamp.internal.engine.near.NearLease.Use;
import dev.keystamp.internal.store.Channels.Announcement;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.Role;
import dev.keystamp.internal.store.op.MemberOps.Join;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.TouchOps.Ping;
import dev.keystamp.internal.transport.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the leases under which a cache serves copies, from its near cache or in an iterator: it
 * subscribes, joins, renews, acknowledges and leaves. A reader never waits for another thread's
 * talk with Redis; what it reads meanwhile is just not kept.
 */
public final class NearHolder {
  static final Duration TICK = Duration.ofMillis(Format.NEAR_LEASE_MILLIS * 3 / 10);

  /** Idle checks come no more often, or a seat could go while its lease still delays writers. */
  public static final Duration SHORTEST_STAY = TICK.plusMillis(Format.NEAR_LEASE_MILLIS);

  private static final Duration FIRST_SUBSCRIPTION = Duration.ofMillis(500);

  private final Store store;
  private final InvalidationClock drops;
  private final long id;
  private final int role;
  private final AtomicReferenceArray<@Nullable Seat> seats =
      new AtomicReferenceArray<>(Partition.NUMBERS);

  /** Held while seats come or go. It is taken before {@link #renewing}. */
  private final ReentrantLock joining = new ReentrantLock();

  /** Held while the seats are renewed, so that no renewal overtakes another or the parting. */
  private final ReentrantLock renewing = new ReentrantLock();

  private final List<PeriodicTask> chores;
  private volatile boolean closed;

  /** A partition that is not read between two idle checks is given up. */
  public NearHolder(
      Store store,
      InvalidationClock drops,
      long id,
      int role,
      Duration idleCheck,
      Scheduler scheduler) {
    this.store = store;
    this.drops = drops;
    this.id = id;
    this.role = role;
    this.chores =
        List.of(
            scheduler.every(TICK, Lane.RENEWALS, this::renewAll),
            scheduler.every(idleCheck, Lane.RENEWALS, this::restIdle));
  }

  /** A partition's lease, if this holder has a seat there. */
  public @Nullable NearLease leaseOf(Partition partition) {
    Seat seat = seats.get(partition.number());
    return seat == null ? null : seat.lease;
  }

  /** Notes a read in Redis, takes a lease for it if need be, and tells whether there is a seat. */
  public boolean attend(Partition partition) {
    Seat seat = seats.get(partition.number());
    if (seat == null) {
      return partition.placed() && ifFree(joining, () -> join(partition));
    }
    if (seat.lease.stir() == Use.ASLEEP) {
      ifFree(renewing, () -> renew(List.of(seat)));
    }
    return true;
  }

  private static boolean ifFree(ReentrantLock lock, Runnable work) {
    if (!lock.tryLock()) {
      return false;
    }
    try {
      work.run();
      return true;
    } finally {
      lock.unlock();
    }
  }

  private static void holding(ReentrantLock lock, Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }

  private void join(Partition partition) {
    // A subscriber that is there before the control record looks like a holder that was lost.
    if (closed
        || seats.get(partition.number()) != null
        || store.write(List.of(new Ping(partition))).get(0).failure() != null) {
      return;
    }
    Seat seat = new Seat(partition);
    // Where Redis refuses subscriptions, a reader waits for one partition and not for each.
    if (allSeats().stream().allMatch(other -> other.subscription.active())) {
      seat.subscription.awaitActive(FIRST_SUBSCRIPTION);
    }
    renew(List.of(seat));
    seats.set(partition.number(), seat);
    chores.forEach(PeriodicTask::start);
  }

  void renewAll() {
    holding(renewing, () -> renew(allSeats()));
  }

  private void renew(List<Seat> some) {
    List<Seat> asking = new ArrayList<>();
    List<NearLease.Attempt> attempts = new ArrayList<>();
    for (Seat seat : some) {
      NearLease.Attempt attempt = closed ? null : seat.beginRenewal();
      if (attempt != null) {
        asking.add(seat);
        attempts.add(attempt);
      }
    }
    List<Reply> replies = enrol(asking, Format.NEAR_LEASE_MILLIS);
    long now = System.nanoTime();
    for (int i = 0; i < replies.size(); i++) {
      Reply reply = replies.get(i);
      if (reply.failure() == null) {
        boolean wasMember = reply.status() == Reply.Status.WAS_MEMBER;
        asking.get(i).lease.renewed(attempts.get(i), wasMember, reply.receipt().sequence(), now);
      }
    }
  }

  private List<Reply> enrol(List<Seat> some, long millis) {
    return store.write(
        some.stream().map(seat -> new Join(seat.partition, id, role, millis)).toList());
  }

  /**
   * A seat that was not read since the last call stops renewing, and at the next call it goes. It
   * acknowledges until then, so it delays no writer. It sends no parting, which could land after it
   * has joined again.
   */
  void restIdle() {
    holding(joining, () -> allSeats().forEach(this::rest));
  }

  private void rest(Seat seat) {
    Use before = seat.lease.doze();
    if (before == Use.ASLEEP) {
      seats.set(seat.partition.number(), null);
      seat.subscription.close();
    }
    if (before != Use.READ) {
      seat.lose();
    }
  }

  /** Leaves. A writer that misses an acknowledgement asks again, and finds that nobody is there. */
  public void close() {
    holding(joining, () -> closed = true);
    chores.forEach(PeriodicTask::close);
    List<Seat> all = allSeats();
    all.forEach(Seat::lose);
    holding(renewing, () -> enrol(all, 0));
    all.forEach(seat -> seat.subscription.close());
  }

  private List<Seat> allSeats() {
    List<Seat> all = new ArrayList<>();
    for (int i = 0; i < seats.length(); i++) {
      Seat seat = seats.get(i);
      if (seat != null) {
        all.add(seat);
      }
    }
    return all;
  }

  private final class Seat {
    final Partition partition;
    final NearLease lease = new NearLease(drops::newTerm);
    final Subscription subscription;

    /** The subscription as its own thread sees it, which may be before the constructor ends. */
    private volatile @Nullable Subscription published;

    Seat(Partition partition) {
      this.partition = partition;
      this.subscription = store.channels().announcements(partition, this::receive, this::lose);
      this.published = subscription;
    }

    NearLease.@Nullable Attempt beginRenewal() {
      long now = System.nanoTime();
      Health health = lease.health(now);
      if (health != Health.FINE) {
        lose();
      }
      if (health == Health.STARVED) {
        subscription.reconnect();
      }
      NearLease.Attempt attempt = lease.begin(now);
      return subscription.active() && !closed ? attempt : null;
    }

    void lose() {
      lease.lost();
      drops.dropAll(partition);
    }

    private void receive(Announcement message) {
      // This cache's own writes drop their entries before they return.
      boolean foreign = message.writer() != id;
      if (foreign) {
        message.entries().forEach(redisKey -> drops.drop(redisKey.bytes()));
        message.indexKeys().forEach(drops::drop);
        if (message.all()) {
          drops.dropAll(partition);
        }
      }
      lease.announced(message.previous(), message.sequence());
      Subscription through = published;
      if (foreign && through != null && role == Role.NEAR) {
        store.channels().acknowledge(through, partition, message);
      }
    }
  }
}
