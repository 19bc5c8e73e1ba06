package dev.keystamp.internal.engine.event;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.Channels.Change;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.layout.Role;
import dev.keystamp.internal.store.op.ExpiryOps.Reap;
import dev.keystamp.internal.store.op.ExpiryOps.Watch;
import dev.keystamp.internal.store.op.MemberOps.Join;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.transport.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;

/**
 * Brings other JVMs' changes to this one's listeners. Scripts publish only while a partition has a
 * listening member, so this keeps the membership. It also has due expiries reported.
 */
final class ListenerFeed {
  private static final Duration TICK = Duration.ofMillis(250);
  private static final Duration FIRST_SUBSCRIPTION = Duration.ofMillis(500);
  private static final long RENEWAL_NANOS = Format.LISTENER_LEASE_MILLIS * 1_000_000L / 5;

  private final Store store;
  private final long id;
  private final Scheduler scheduler;
  private final IntSupplier roles;
  private final Consumer<Change> receiver;
  private final PeriodicTask ticker;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<Partition, Subscription> subscriptions = new ConcurrentHashMap<>();

  /** The partitions whose older entries have been, or are being, set up for expiry events. */
  private final Set<Partition> watched = ConcurrentHashMap.newKeySet();

  private long renewAt = System.nanoTime();

  ListenerFeed(
      Store store, long id, Scheduler scheduler, IntSupplier roles, Consumer<Change> receiver) {
    this.store = store;
    this.id = id;
    this.scheduler = scheduler;
    this.roles = roles;
    this.receiver = receiver;
    this.ticker = scheduler.every(TICK, Lane.RENEWALS, this::tick);
  }

  /** Makes Redis agree with the listeners' roles. While Redis is away, later ticks catch up. */
  void update() {
    lock.lock();
    try {
      int role = roles.getAsInt();
      if ((role & Role.EXPIRY) == 0) {
        watched.clear();
      }
      if (role == 0) {
        send(
            List.copyOf(subscriptions.keySet()),
            partition -> new Join(partition, id, Role.LISTENER, 0));
        subscriptions.values().forEach(Subscription::close);
        subscriptions.clear();
      } else {
        ticker.start();
        join(role);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Whether a partition's changes arrive, as far as this JVM can tell. */
  boolean connected(Partition partition) {
    Subscription subscription = subscriptions.get(partition);
    return subscription != null && subscription.active();
  }

  private void join(int role) {
    List<Partition> partitions = store.partitions();
    List<Reply> replies =
        send(partitions, partition -> new Join(partition, id, role, Format.LISTENER_LEASE_MILLIS));
    List<Partition> unwatched = new ArrayList<>();
    List<Subscription> fresh = new ArrayList<>();
    boolean complete = true;
    for (int i = 0; i < replies.size(); i++) {
      Partition partition = partitions.get(i);
      if (replies.get(i).failure() != null) {
        complete = false;
        continue;
      }
      if (!subscriptions.containsKey(partition)) {
        Subscription subscription = store.channels().changes(partition, receiver);
        subscriptions.put(partition, subscription);
        fresh.add(subscription);
      }
      if ((role & Role.EXPIRY) != 0 && (watched.add(partition) || replies.get(i).applied())) {
        unwatched.add(partition);
      }
    }
    for (Subscription subscription : fresh) {
      if (!subscription.awaitActive(FIRST_SUBSCRIPTION)) {
        break;
      }
    }
    renewAt = System.nanoTime() + (complete ? RENEWAL_NANOS : 0);
    if (!unwatched.isEmpty()) {
      scheduler.execute(Lane.WALKS, () -> watchExisting(unwatched));
    }
  }

  /**
   * Entries from before anybody listened have no copy from which to report their expiry. After a
   * failure, the next renewal starts over.
   */
  private void watchExisting(List<Partition> partitions) {
    try {
      Pages pages = store.keys(partitions);
      while (!pages.finished() && (roles.getAsInt() & Role.EXPIRY) != 0) {
        List<RedisKey> page = pages.next();
        store.write(page.stream().map(Watch::new).toList()).forEach(Reply::orThrow);
      }
    } catch (RedisAccessException e) {
      partitions.forEach(watched::remove);
    }
  }

  private void tick() {
    lock.lock();
    try {
      int role = roles.getAsInt();
      if (role != 0 && System.nanoTime() - renewAt >= 0) {
        join(role);
      }
      if ((role & Role.EXPIRY) != 0) {
        // An expiry is reported once, so it is left in Redis while this JVM would not hear of it.
        reap(subscriptions.keySet().stream().filter(this::connected).toList());
      }
    } finally {
      lock.unlock();
    }
  }

  private void reap(List<Partition> partitions) {
    long deadline = System.nanoTime() + TICK.toNanos();
    List<Partition> due = partitions;
    while (!due.isEmpty() && System.nanoTime() - deadline < 0) {
      List<Reply> replies = send(due, Reap::new);
      List<Partition> more = new ArrayList<>();
      for (int i = 0; i < replies.size(); i++) {
        if (replies.get(i).status() == Reply.Status.MORE_DUE) {
          more.add(due.get(i));
        }
      }
      due = more;
    }
  }

  private List<Reply> send(List<Partition> partitions, Function<Partition, Op> op) {
    return store.write(partitions.stream().map(op).toList());
  }

  void close() {
    ticker.close();
  }
}
