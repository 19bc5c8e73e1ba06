package dev.keystamp.internal.engine.member;

import dev.keystamp.internal.engine.member.Membership.Application;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.MemberOps.Ensure;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.transport.Subscription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One cache's memberships of one kind. Each step is one round trip for all partitions. */
public final class Memberships<M extends Membership> {
  private static final Duration FIRST_SUBSCRIPTION = Duration.ofMillis(500);

  private final Store store;
  private final Departures departures;
  private final Function<Partition, M> factory;
  private final Map<Partition, M> open = new ConcurrentHashMap<>();

  /** Keeps a renewal from overtaking another, or a departure. */
  private final ReentrantLock talking = new ReentrantLock();

  private volatile boolean closed;

  public Memberships(Store store, Departures departures, Function<Partition, M> factory) {
    this.store = store;
    this.departures = departures;
    this.factory = factory;
  }

  public @Nullable M in(Partition partition) {
    return open.get(partition);
  }

  public Collection<M> all() {
    return open.values();
  }

  /** Joins these partitions or renews there, and tells whether that worked for all. */
  public boolean join(List<Partition> partitions) {
    talking.lock();
    try {
      if (closed) {
        return false;
      }
      subscribe(partitions.stream().filter(partition -> !open.containsKey(partition)).toList());
      return apply(partitions) == partitions.size();
    } finally {
      talking.unlock();
    }
  }

  /** Whether {@link #join} would have to wait for another thread. */
  public boolean busy() {
    return talking.isLocked();
  }

  private void subscribe(List<Partition> partitions) {
    // Where Redis refuses subscriptions, a caller waits for the first one and not for each.
    boolean promising = open.values().stream().allMatch(Membership::connected);
    List<Reply> replies = store.write(partitions.stream().map(Ensure::new).toList());
    List<Subscription> fresh = new ArrayList<>();
    for (int i = 0; i < replies.size(); i++) {
      if (replies.get(i).failure() == null) {
        M membership = factory.apply(partitions.get(i));
        fresh.add(membership.open());
        open.put(partitions.get(i), membership);
      }
    }
    for (Subscription subscription : fresh) {
      promising = promising && subscription.awaitActive(FIRST_SUBSCRIPTION);
    }
  }

  private int apply(List<Partition> partitions) {
    List<Application> applications = new ArrayList<>();
    for (Partition partition : partitions) {
      M membership = open.get(partition);
      Application application = membership == null ? null : membership.apply();
      if (application != null) {
        applications.add(application);
      }
    }
    List<Reply> replies = store.write(applications.stream().map(Application::op).toList());
    int answered = 0;
    for (int i = 0; i < replies.size(); i++) {
      if (replies.get(i).failure() == null) {
        applications.get(i).onAnswer().accept(replies.get(i));
        answered++;
      }
    }
    return answered;
  }

  /** Closes the memberships that Redis has forgotten anyway, and so sends no operation. */
  public void forget(Predicate<M> runOut) {
    talking.lock();
    try {
      List<M> gone = open.values().stream().filter(runOut).toList();
      resign(gone);
      gone.forEach(Membership::unsubscribe);
    } finally {
      talking.unlock();
    }
  }

  /**
   * Leaves all partitions, and tells whether Redis has confirmed that. They can be joined again.
   */
  public boolean leave() {
    if (departures.collecting()) {
      // The connections are about to close, which ends all subscriptions at once.
      departures.add(store, resign(List.copyOf(open.values())));
      return false;
    }
    talking.lock();
    try {
      List<M> all = List.copyOf(open.values());
      List<Reply> replies = store.write(resign(all));
      all.forEach(Membership::unsubscribe);
      return replies.stream().allMatch(reply -> reply.failure() == null);
    } finally {
      talking.unlock();
    }
  }

  /** Leaves for good. */
  public boolean close() {
    closed = true;
    return leave();
  }

  private List<Op> resign(List<M> memberships) {
    memberships.forEach(membership -> open.remove(membership.partition()));
    return memberships.stream().map(Membership::resign).toList();
  }
}
