package dev.keystamp.internal.engine.lease;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.LockOps.Release;
import dev.keystamp.internal.store.op.LockOps.Renew;
import dev.keystamp.internal.store.op.LockOps.WriteLocked;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The leases that this JVM holds on keys of one cache. Each is renewed until it is given up. */
public final class Leases {
  private static final int STRIPES = 64;

  /** Names one lease. */
  public record LeaseId(RedisKey redisKey, long stamp) {}

  /** A lease in use. */
  public static final class HeldLease {
    public final LeaseId token;
    private final Thread owner = Thread.currentThread();
    private volatile long renewedAt;

    /** On the server's clock; never later than the true deadline while the token is there. */
    private volatile long deadline;

    private HeldLease(LeaseId token, long grantedAt, long deadline) {
      this.renewedAt = grantedAt;
      this.token = token;
      this.deadline = deadline;
    }

    /** The operation that commits under this lock. */
    public Op write(Content content, boolean readThrough) {
      return new WriteLocked(token.redisKey, content, token.stamp, deadline, readThrough);
    }

    /** The operation that gives it up, and sets the entry's life unless that is to be kept. */
    public Op release(long life) {
      return new Release(token.redisKey, token.stamp, life);
    }
  }

  private final Store store;
  private final MonotonicClock clock;
  private final long millis;

  /**
   * By the thread that took them, since one map that all threads change slows every lock. Each
   * guards itself.
   */
  private final List<Map<LeaseId, HeldLease>> held =
      Stream.<Map<LeaseId, HeldLease>>generate(HashMap::new).limit(STRIPES).toList();

  private final PeriodicTask renewals;

  public Leases(Store store, Duration length, Scheduler scheduler) {
    this.store = store;
    this.clock = scheduler.clock();
    this.millis = Math.max(1, length.toMillis());
    this.renewals = scheduler.every(length.dividedBy(6), Lane.RENEWALS, this::renew);
  }

  /** How long a lease is to be asked for. */
  public long millis() {
    return millis;
  }

  /** Starts to renew a lease that Redis has granted to the calling thread. */
  public HeldLease keep(RedisKey redisKey, Reply granted) {
    HeldLease lease =
        new HeldLease(new LeaseId(redisKey, granted.stamp()), clock.nanos(), deadlineOf(granted));
    Map<LeaseId, HeldLease> stripe = stripeOf(lease.owner);
    synchronized (stripe) {
      stripe.put(lease.token, lease);
    }
    renewals.start();
    return lease;
  }

  public void forget(HeldLease lease) {
    Map<LeaseId, HeldLease> stripe = stripeOf(lease.owner);
    synchronized (stripe) {
      stripe.remove(lease.token, lease);
    }
  }

  /** Whether the calling thread itself holds the lease that it has run into. */
  public boolean heldByCaller(RedisKey redisKey, Reply busy) {
    Map<LeaseId, HeldLease> stripe = stripeOf(Thread.currentThread());
    synchronized (stripe) {
      HeldLease lease = stripe.get(new LeaseId(redisKey, busy.stamp()));
      return lease != null && lease.owner == Thread.currentThread();
    }
  }

  private Map<LeaseId, HeldLease> stripeOf(Thread thread) {
    return held.get((int) thread.getId() & (STRIPES - 1));
  }

  private long deadlineOf(Reply reply) {
    return reply.receipt().now() + millis * 1000;
  }

  private void renew() {
    long now = clock.nanos();
    List<HeldLease> due = new ArrayList<>();
    for (Map<LeaseId, HeldLease> stripe : held) {
      synchronized (stripe) {
        due.addAll(stripe.values());
      }
    }
    due.removeIf(lease -> now - lease.renewedAt <= TimeUnit.MILLISECONDS.toNanos(millis) / 5);
    List<Reply> replies =
        store.write(
            due.stream()
                .map(
                    lease ->
                        new Renew(lease.token.redisKey, lease.token.stamp, lease.deadline, millis))
                .toList());
    for (int i = 0; i < replies.size(); i++) {
      HeldLease lease = due.get(i);
      switch (replies.get(i).status()) {
        case APPLIED -> {
          lease.deadline = deadlineOf(replies.get(i));
          lease.renewedAt = now;
        }
        case REFUSED -> {
          // A write has voided it in time, so it can no longer run out.
          lease.deadline = Long.MAX_VALUE;
          forget(lease);
        }
        case LOST -> forget(lease);
        default -> {}
      }
    }
  }

  public void close() {
    renewals.close();
  }
}
