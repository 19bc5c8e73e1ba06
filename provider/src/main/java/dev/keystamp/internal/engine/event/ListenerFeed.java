package dev.keystamp.internal.engine.event;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.member.Departures;
import dev.keystamp.internal.engine.member.Membership;
import dev.keystamp.internal.engine.member.Memberships;
import dev.keystamp.internal.store.Channels.PublishedChange;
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
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

/**
 * Brings other JVMs' changes to this one's listeners. Scripts publish only while a partition has a
 * listening member, so this keeps the membership. It also has due expiries reported.
 */
final class ListenerFeed {
  private static final Duration TICK = Duration.ofMillis(250);
  private static final long RENEWAL_NANOS = Format.LISTENER_LEASE_MILLIS * 1_000_000L / 5;

  private final Store store;
  private final long id;
  private final Scheduler scheduler;
  private final IntSupplier roles;
  private final Consumer<PublishedChange> receiver;
  private final PeriodicTask renewals;
  private final PeriodicTask reaping;
  private final Memberships<Listening> memberships;

  /** The partitions whose older entries are still to be set up for expiry events. */
  private final Set<Partition> unwatched = ConcurrentHashMap.newKeySet();

  private volatile long renewAt;

  ListenerFeed(
      Store store,
      long id,
      Departures departures,
      Scheduler scheduler,
      IntSupplier roles,
      Consumer<PublishedChange> receiver) {
    this.store = store;
    this.id = id;
    this.scheduler = scheduler;
    this.roles = roles;
    this.receiver = receiver;
    this.memberships = new Memberships<>(store, departures, Listening::new);
    this.renewals = scheduler.every(TICK, Lane.RENEWALS, this::renewIfDue);
    this.reaping = scheduler.every(TICK, Lane.CHORES, this::reap);
  }

  /** Makes Redis agree with the listeners' roles. While Redis is away, later renewals catch up. */
  synchronized void update() {
    if (roles.getAsInt() == 0) {
      memberships.leave();
    } else {
      renew();
      renewals.start();
    }
  }

  /** Whether a partition's changes arrive, as far as this JVM can tell. */
  boolean connected(Partition partition) {
    Listening membership = memberships.in(partition);
    return membership != null && membership.connected();
  }

  private boolean wantsExpiries() {
    return (roles.getAsInt() & Role.EXPIRY) != 0;
  }

  private synchronized void renewIfDue() {
    if (roles.getAsInt() != 0 && scheduler.clock().nanos() - renewAt >= 0) {
      renew();
    }
  }

  private void renew() {
    boolean complete = memberships.join(store.partitions());
    renewAt = scheduler.clock().nanos() + (complete ? RENEWAL_NANOS : 0);
    List<Partition> due = List.copyOf(unwatched);
    if (!due.isEmpty()) {
      due.forEach(unwatched::remove);
      reaping.start();
      scheduler.execute(Lane.WALKS, () -> watchExisting(due));
    }
  }

  /**
   * Entries from before anybody listened have no copy from which to report their expiry. After a
   * failure, the next renewal starts over.
   */
  private void watchExisting(List<Partition> partitions) {
    try {
      Pages pages = store.keys(partitions);
      while (!pages.finished() && wantsExpiries()) {
        List<RedisKey> page = pages.next();
        store.write(page.stream().map(Watch::new).toList()).forEach(Reply::orThrow);
      }
    } catch (RedisAccessException e) {
      unwatched.addAll(partitions);
    }
  }

  /** An expiry is reported once, so it is left in Redis while this JVM would not hear of it. */
  private void reap() {
    long deadline = scheduler.clock().nanos() + TICK.toNanos();
    List<Partition> due =
        memberships.all().stream().filter(Listening::connected).map(Listening::partition).toList();
    while (wantsExpiries() && !due.isEmpty() && scheduler.clock().nanos() - deadline < 0) {
      List<Reply> replies = store.write(due.stream().map(Reap::new).toList());
      List<Partition> more = new ArrayList<>();
      for (int i = 0; i < replies.size(); i++) {
        if (replies.get(i).status() == Reply.Status.MORE_DUE) {
          more.add(due.get(i));
        }
      }
      due = more;
    }
  }

  void close() {
    renewals.close();
    reaping.close();
    memberships.close();
  }

  private final class Listening extends Membership {
    private int joinedAs;

    Listening(Partition partition) {
      super(partition);
    }

    @Override
    protected Subscription subscribe() {
      return store.channels().changes(partition(), receiver);
    }

    @Override
    protected Application apply() {
      int role = roles.getAsInt() | Role.LISTENER;
      return new Application(
          new Join(partition(), id, role, Format.LISTENER_LEASE_MILLIS),
          reply -> {
            boolean watched =
                reply.status() == Reply.Status.WAS_MEMBER && (joinedAs & Role.EXPIRY) != 0;
            joinedAs = role;
            if ((role & Role.EXPIRY) != 0 && !watched) {
              unwatched.add(partition());
            }
          });
    }

    @Override
    protected Op resign() {
      return new Join(partition(), id, Role.LISTENER, 0);
    }
  }
}
