package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.concurrent.CoalescedTask;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.member.Departures;
import dev.keystamp.internal.engine.member.Memberships;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One near cache's seats. Reads take and renew them, so a cache that nobody reads sends nothing. A
 * reader does not wait for another thread's talk with Redis; what it reads meanwhile is not kept.
 */
final class NearHolder {
  private final Store store;
  private final NearLeases leases;
  private final MonotonicClock clock;
  private final Memberships<Seat> seats;
  private final CoalescedTask renewal;
  private final PeriodicTask forgetting;
  private volatile long retryAt;

  NearHolder(Store store, Seat.Holder holder, Departures departures, Scheduler scheduler) {
    this.store = store;
    this.leases = holder.leases();
    this.clock = scheduler.clock();
    this.seats = new Memberships<>(store, departures, partition -> new Seat(partition, holder));
    this.renewal = new CoalescedTask(scheduler, LeaseKeeper.RENEWAL, Lane.CHORES, this::renew);
    // Caches that were opened together do not all unsubscribe in the same second.
    long pause = ThreadLocalRandom.current().nextLong(Term.NANOS / 2, Term.NANOS);
    this.forgetting = scheduler.every(Duration.ofNanos(pause), Lane.CHORES, this::forget);
    this.retryAt = clock.nanos();
  }

  @Nullable Seat seatIn(Partition partition) {
    return seats.in(partition);
  }

  /** Notes a read that is about to go to Redis, and takes a seat for it if need be. */
  void attend(Partition partition) {
    long now = clock.nanos();
    Seat seat = seats.in(partition);
    if (seat != null && seat.inForce(now)) {
      noteRead(seat, now);
    } else if (partition.placed() && now - retryAt >= 0 && !seats.busy()) {
      forgetting.start();
      if (!seats.join(unseatedBeside(partition, now))) {
        retryAt = clock.nanos() + LeaseKeeper.RENEWAL.toNanos();
      }
    }
  }

  /** The other partitions of a node cost no further round trip. */
  private List<Partition> unseatedBeside(Partition wanted, long now) {
    LeaseKeeper node = leases.keeperOf(wanted);
    return store.partitions().stream()
        .filter(partition -> leases.keeperOf(partition).equals(node))
        .filter(
            partition -> {
              Seat seat = seats.in(partition);
              return seat == null || !seat.inForce(now);
            })
        .toList();
  }

  void noteRead(Seat seat, long now) {
    if (seat.renewalDue(now) && !seat.renewalWanted) {
      seat.renewalWanted = true;
      renewal.request();
    }
  }

  private void renew() {
    seats.join(
        seats.all().stream().filter(seat -> seat.renewalWanted).map(Seat::partition).toList());
  }

  private void forget() {
    long now = clock.nanos();
    seats.forget(seat -> seat.forgottenByRedis(now));
  }

  /** Whether copies of some partition may be served now. */
  boolean leased() {
    long now = clock.nanos();
    return seats.all().stream().anyMatch(seat -> seat.serves(Long.MAX_VALUE, now));
  }

  /** Leaves. A writer that misses an acknowledgement asks again, and finds that nobody is there. */
  void close() {
    forgetting.close();
    if (seats.close()) {
      leases.releaseUnused(true);
    }
  }
}
