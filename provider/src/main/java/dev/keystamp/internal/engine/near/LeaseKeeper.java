package dev.keystamp.internal.engine.near;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.LeaseRecords;
import dev.keystamp.internal.store.LeaseRecords.LeaseRecord;
import dev.keystamp.internal.store.Server;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Standing;
import dev.keystamp.internal.transport.Subscription;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens, renews and releases a manager's lease on one node. */
final class LeaseKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(LeaseKeeper.class);
  static final Duration RENEWAL = Duration.ofMillis(Format.NEAR_LEASE_MILLIS * 3 / 10);

  /** Longer than the transport takes to replace a silent connection. */
  private static final Duration PING_PATIENCE = Duration.ofSeconds(5);

  private static final Duration FIRST_BAN = Duration.ofSeconds(2);
  private static final Duration LONGEST_BAN = Duration.ofMinutes(5);

  /** The lease as Redis last showed it. */
  private record Stored(long id, Server server, long askedAt, long deadline) {}

  final NodeLease lease = new NodeLease();

  private final LeaseRecords records;
  private final Supplier<String> owner;
  private final MonotonicClock clock;
  private final PeriodicTask renewals;
  private final Set<NearMembership> memberships = ConcurrentHashMap.newKeySet();

  /** Held while a lease is opened. Renewals run one at a time anyway. */
  private final ReentrantLock opening = new ReentrantLock();

  private final AtomicReference<@Nullable Stored> stored = new AtomicReference<>();
  private long bannedUntil;
  private long banNanos;

  /** No lease is tried before this time, after a failure or a ban. */
  private volatile long retryAt;

  LeaseKeeper(LeaseRecords records, Supplier<String> owner, Scheduler scheduler) {
    this.records = records;
    this.owner = owner;
    this.clock = scheduler.clock();
    this.renewals = scheduler.every(RENEWAL, Lane.RENEWALS, this::renew);
    this.retryAt = clock.nanos();
    this.bannedUntil = retryAt;
  }

  /**
   * Takes a membership under the lease, and returns its id, or {@link NodeLease#NONE} if there is
   * none.
   */
  long add(NearMembership membership) {
    memberships.add(membership);
    if (lease.id() == NodeLease.NONE && clock.nanos() - retryAt >= 0 && opening.tryLock()) {
      try {
        if (lease.id() == NodeLease.NONE) {
          open(membership.partition().hashSlot());
        }
      } catch (RedisAccessException e) {
        LOG.debug("Could not take a lease for the near caches", e);
        retryAt = clock.nanos() + RENEWAL.toNanos();
      } finally {
        opening.unlock();
      }
    }
    return lease.id();
  }

  void remove(NearMembership membership) {
    memberships.remove(membership);
  }

  /** The first second needs no ping: no write that misses this holder's memberships precedes it. */
  private void open(int slot) {
    long id = LeaseRecords.newId(slot);
    long askedAt = clock.nanos();
    LeaseRecord record = records.open(id, owner.get());
    stored.set(new Stored(id, records.serverOf(id), askedAt, record.deadline()));
    lease.opened(id, askedAt);
    renewals.start();
  }

  private void renew() {
    Stored last = stored.get();
    Subscription subscription = anySubscription();
    if (last == null || last.id != lease.id() || subscription == null) {
      return;
    }
    long askedAt = clock.nanos();
    LeaseRecord record;
    try {
      record = records.renew(last.id, last.deadline);
    } catch (RedisAccessException e) {
      LOG.debug("Could not renew the lease of the near caches", e);
      return;
    }
    Server server = records.serverOf(last.id);
    if (record.state() == Standing.DROPPED) {
      ban(server);
    }
    if (record.state() != Standing.OPEN
        || !server.continues(last.server)
        || records.wasSilentSince(last.id, last.askedAt)) {
      end(last.id);
    } else if (stored.compareAndSet(last, new Stored(last.id, server, askedAt, record.deadline()))
        && ping(subscription)) {
      lease.renewed(last.id, askedAt);
    }
  }

  private static boolean ping(Subscription subscription) {
    CompletableFuture<?> pong = subscription.ping();
    return Deadline.after(PING_PATIENCE).awaitInterruptibly(Deadline.completionOf(pong))
        && !pong.isCompletedExceptionally();
  }

  /** A node's subscriptions share one connection, so any membership's answers for all. */
  private @Nullable Subscription anySubscription() {
    long now = clock.nanos();
    for (NearMembership membership : memberships) {
      // A membership that is out of force may have moved to another node's connection.
      if (membership.inForce(now)) {
        return membership.subscription();
      }
    }
    return null;
  }

  /** Stays away for longer each time, or it would slow writers down again at once. */
  private void ban(Server server) {
    long now = clock.nanos();
    boolean again = banNanos > 0 && now - bannedUntil < LONGEST_BAN.toNanos();
    banNanos = again ? Math.min(4 * banNanos, LONGEST_BAN.toNanos()) : FIRST_BAN.toNanos();
    bannedUntil = now + banNanos;
    retryAt = bannedUntil;
    LOG.warn(
        "A writer dropped the near caches of {} for answering too slowly. They read from Redis at {} for the next {} s.",
        owner.get(),
        server.address(),
        NANOSECONDS.toSeconds(banNanos));
  }

  /** Drops all copies from this node. The next read starts again with another lease. */
  void endLease() {
    end(lease.id());
  }

  private void end(long id) {
    if (lease.end(id)) {
      memberships.forEach(NearMembership::endTerm);
    }
  }

  /**
   * Gives the lease back unless a membership has it.
   *
   * @param unnamed whether no member in Redis names it any more, so that its record can go
   */
  void releaseIfUnused(boolean unnamed) {
    long id = lease.id();
    if (memberships.isEmpty() && lease.end(id)) {
      try {
        records.release(id, unnamed);
      } catch (RedisAccessException e) {
        LOG.debug("Could not release the lease of the near caches, which will lapse", e);
      }
    }
  }
}
