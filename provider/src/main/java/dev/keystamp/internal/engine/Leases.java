package dev.keystamp.internal.engine;

import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** The leases that this JVM holds on keys of one cache. Each is renewed until it is given up. */
final class Leases {
  /** Names one lease. */
  record Token(Slot slot, long stamp) {}

  /** A lease in use. */
  static final class Lease {
    final Token token;
    private final Thread owner = Thread.currentThread();
    private volatile long renewedAt = System.nanoTime();

    /** On the server's clock; never later than the true deadline while the token is there. */
    private volatile long deadline;

    private Lease(Token token, long deadline) {
      this.token = token;
      this.deadline = deadline;
    }

    /** An operation that shows this lease. */
    Op op(Kind kind) {
      return new Op(kind, token.slot).stamp(token.stamp).secondStamp(deadline);
    }
  }

  private final Store store;
  private final long millis;
  private final Map<Token, Lease> held = new ConcurrentHashMap<>();
  private final Ticker renewals;

  Leases(Store store, Duration length, Workers workers) {
    this.store = store;
    this.millis = Math.max(1, length.toMillis());
    this.renewals = new Ticker(workers, length.dividedBy(6), this::renew);
  }

  /** An operation that asks for a lease. */
  Op ask(Kind kind, Slot slot) {
    return new Op(kind, slot).ttl(millis);
  }

  /** Starts to renew a lease that Redis has granted to the calling thread. */
  Lease keep(Slot slot, Reply granted) {
    Lease lease = new Lease(new Token(slot, granted.stamp()), deadlineOf(granted));
    held.put(lease.token, lease);
    renewals.start();
    return lease;
  }

  void forget(Lease lease) {
    held.remove(lease.token, lease);
  }

  /** Whether the calling thread itself holds the lease that it has run into. */
  boolean heldByCaller(Slot slot, Reply busy) {
    Lease lease = held.get(new Token(slot, busy.stamp()));
    return lease != null && lease.owner == Thread.currentThread();
  }

  private long deadlineOf(Reply reply) {
    return reply.receipt().now() + millis * 1000;
  }

  private void renew() {
    long now = System.nanoTime();
    List<Lease> due = new ArrayList<>();
    for (Lease lease : held.values()) {
      if (now - lease.renewedAt > TimeUnit.MILLISECONDS.toNanos(millis) / 5) {
        due.add(lease);
      }
    }
    List<Reply> replies =
        store.write(due.stream().map(lease -> lease.op(Kind.RENEW).ttl(millis)).toList());
    for (int i = 0; i < replies.size(); i++) {
      Lease lease = due.get(i);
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

  void close() {
    renewals.close();
  }
}
