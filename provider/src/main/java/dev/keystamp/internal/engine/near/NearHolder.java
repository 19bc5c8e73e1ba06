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
 * One near cache's memberships. Reads take and renew them, so a cache that nobody reads sends
 * nothing. A reader does not wait for another thread's talk with Redis; what it reads meanwhile is
 * not kept.
 */
final class NearHolder {
  private final Store store;
  private final NearLeases leases;
  private final MonotonicClock clock;
  private final Memberships<NearMembership> memberships;
  private final CoalescedTask renewal;
  private final PeriodicTask forgetting;
  private volatile long retryAt;

  NearHolder(
      Store store, NearMembership.NearMember holder, Departures departures, Scheduler scheduler) {
    this.store = store;
    this.leases = holder.leases();
    this.clock = scheduler.clock();
    this.memberships =
        new Memberships<>(store, departures, partition -> new NearMembership(partition, holder));
    this.renewal = new CoalescedTask(scheduler, LeaseKeeper.RENEWAL, Lane.CHORES, this::renew);
    // Caches that were opened together do not all unsubscribe in the same second.
    long pause =
        ThreadLocalRandom.current().nextLong(MembershipTerm.NANOS / 2, MembershipTerm.NANOS);
    this.forgetting = scheduler.every(Duration.ofNanos(pause), Lane.CHORES, this::forget);
    this.retryAt = clock.nanos();
  }

  @Nullable NearMembership membershipIn(Partition partition) {
    return memberships.in(partition);
  }

  /** Notes a read that is about to go to Redis, and takes a membership for it if need be. */
  void attend(Partition partition) {
    long now = clock.nanos();
    NearMembership membership = memberships.in(partition);
    if (membership != null && membership.inForce(now)) {
      noteRead(membership, now);
    } else if (partition.placed() && now - retryAt >= 0 && !memberships.busy()) {
      forgetting.start();
      if (!memberships.join(unjoinedBeside(partition, now))) {
        retryAt = clock.nanos() + LeaseKeeper.RENEWAL.toNanos();
      }
    }
  }

  /** The other partitions of a node cost no further round trip. */
  private List<Partition> unjoinedBeside(Partition wanted, long now) {
    LeaseKeeper node = leases.keeperOf(wanted);
    return store.partitions().stream()
        .filter(partition -> leases.keeperOf(partition).equals(node))
        .filter(
            partition -> {
              NearMembership membership = memberships.in(partition);
              return membership == null || !membership.inForce(now);
            })
        .toList();
  }

  void noteRead(NearMembership membership, long now) {
    if (membership.renewalDue(now) && !membership.renewalWanted) {
      membership.renewalWanted = true;
      renewal.request();
    }
  }

  private void renew() {
    memberships.join(
        memberships.all().stream()
            .filter(membership -> membership.renewalWanted)
            .map(NearMembership::partition)
            .toList());
  }

  private void forget() {
    long now = clock.nanos();
    memberships.forget(membership -> membership.forgottenByRedis(now));
  }

  /** Whether copies of some partition may be served now. */
  boolean leased() {
    long now = clock.nanos();
    return memberships.all().stream()
        .anyMatch(membership -> membership.serves(Long.MAX_VALUE, now));
  }

  /** Leaves. A writer that misses an acknowledgement asks again, and finds that nobody is there. */
  void close() {
    forgetting.close();
    if (memberships.close()) {
      leases.releaseUnused(true);
    }
  }
}
