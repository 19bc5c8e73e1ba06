package dev.keystamp.internal.engine;

import dev.keystamp.internal.store.Channels.Announcement;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.Wire.Format;
import dev.keystamp.internal.store.Wire.Role;
import dev.keystamp.internal.transport.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Keeps a near cache's leases: it subscribes, joins, renews, acknowledges and leaves. */
final class NearHolder {
  private static final Duration FIRST_SUBSCRIPTION = Duration.ofMillis(500);
  private static final long PARTING_NANOS = 200_000_000;

  private final Store store;
  private final NearEntries<?> entries;
  private final long id;
  private final int role;
  private final AtomicReferenceArray<@Nullable Seat> seats =
      new AtomicReferenceArray<>(Partition.NUMBERS);
  private final ReentrantLock joining = new ReentrantLock();
  private volatile boolean closed;

  NearHolder(Store store, NearEntries<?> entries, long id, int role) {
    this.store = store;
    this.entries = entries;
    this.id = id;
    this.role = role;
  }

  /** A partition's lease, which the first read there takes. Null if that is not possible now. */
  @Nullable NearLease leaseOf(Partition partition) {
    Seat seat = seats.get(partition.number());
    if (seat == null && partition.placed() && joining.tryLock()) {
      try {
        seat = join(partition);
      } finally {
        joining.unlock();
      }
    }
    return seat == null ? null : seat.lease;
  }

  private @Nullable Seat join(Partition partition) {
    // A subscriber that is there before the control record looks like a holder that was lost.
    if (closed
        || seats.get(partition.number()) != null
        || store.write(List.of(new Op(Kind.PING, partition))).get(0).failure() != null) {
      return seats.get(partition.number());
    }
    Seat seat = new Seat(partition);
    seat.subscription.awaitActive(FIRST_SUBSCRIPTION);
    renew(List.of(seat));
    seats.set(partition.number(), seat);
    return seat;
  }

  void renewAll() {
    renew(allSeats());
  }

  private void renew(List<Seat> some) {
    List<Seat> asking = new ArrayList<>();
    List<NearLease.Attempt> attempts = new ArrayList<>();
    for (Seat seat : some) {
      NearLease.Attempt attempt = seat.beginRenewal();
      if (attempt != null && !closed) {
        asking.add(seat);
        attempts.add(attempt);
      }
    }
    List<Reply> replies = enrol(asking, Format.NEAR_LEASE_MILLIS);
    for (int i = 0; i < replies.size(); i++) {
      Reply reply = replies.get(i);
      if (reply.failure() == null) {
        boolean wasMember = reply.status() == Reply.Status.PRESENT;
        asking.get(i).lease.renewed(attempts.get(i), wasMember, reply.receipt().sequence());
        asking.get(i).leased = true;
      }
    }
  }

  private List<Reply> enrol(List<Seat> some, long millis) {
    return store.write(
        some.stream()
            .map(seat -> new Op(Kind.JOIN, seat.partition).member(id, role).ttl(millis))
            .toList());
  }

  /** Leaves, and first answers the writers that already wait for this holder. */
  void close() {
    joining.lock();
    try {
      closed = true;
    } finally {
      joining.unlock();
    }
    List<Seat> all = allSeats();
    all.forEach(Seat::lose);
    List<Reply> replies = enrol(all, 0);
    long deadline = System.nanoTime() + PARTING_NANOS;
    for (int i = 0; i < all.size(); i++) {
      while (replies.get(i).status() == Reply.Status.PRESENT
          && !all.get(i).lease.hasSeen(replies.get(i).receipt().sequence())
          && System.nanoTime() - deadline < 0) {
        LockSupport.parkNanos(1_000_000);
      }
      all.get(i).subscription.close();
    }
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
    final NearLease lease = new NearLease(entries::newTerm);
    final Subscription subscription;
    volatile boolean leased;

    /** The subscription as its own thread sees it, which may be before the constructor ends. */
    private volatile @Nullable Subscription published;

    Seat(Partition partition) {
      this.partition = partition;
      this.subscription = store.channels().announcements(partition, this::receive, this::lose);
      this.published = subscription;
    }

    NearLease.@Nullable Attempt beginRenewal() {
      long now = System.nanoTime();
      if (lease.starved(now)) {
        lose();
        subscription.reconnect();
      } else if (leased && !lease.covers(Long.MAX_VALUE, now)) {
        lose();
      }
      NearLease.Attempt attempt = lease.begin(now);
      return subscription.active() ? attempt : null;
    }

    void lose() {
      leased = false;
      lease.lost();
      entries.dropAll(partition);
    }

    private void receive(Announcement message) {
      // This cache's own writes drop their entries before they return.
      boolean foreign = message.writer() != id;
      if (foreign) {
        message.entries().forEach(slot -> entries.drop(slot.key()));
        message.indexKeys().forEach(entries::drop);
        if (message.all()) {
          entries.dropAll(partition);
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
