package dev.keystamp.internal.transport.pubsub;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Subscriber;
import dev.keystamp.internal.transport.Subscription;
import dev.keystamp.internal.transport.pipeline.Router;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each subscription with its slot's master. A subscription moves only on the reading thread
 * of the node that it leaves, after it has been told of the loss, so its subscriber is never called
 * twice at once.
 */
public final class Subscriptions {
  private final Router router;
  private final Scheduler scheduler;
  private final Map<Address, NodeSubscriptions> byNode = new HashMap<>();
  private final Set<ChannelSubscription> unplaced = new HashSet<>();
  private volatile boolean closed;

  public Subscriptions(Router router, Scheduler scheduler) {
    this.router = router;
    this.scheduler = scheduler;
  }

  public Subscription add(int slot, byte[] channel, Subscriber subscriber) {
    ChannelSubscription subscription = new ChannelSubscription(slot, channel, subscriber, this);
    NodeSubscriptions onNode = place(subscription);
    if (onNode != null) {
      onNode.reconcile(subscription.channel);
    } else {
      router.topology().refresh();
    }
    return subscription;
  }

  void remove(ChannelSubscription subscription) {
    NodeSubscriptions onNode;
    synchronized (this) {
      unplaced.remove(subscription);
      onNode = subscription.home;
      subscription.home = null;
      if (onNode == null) {
        return;
      }
      onNode.remove(subscription);
    }
    onNode.reconcile(subscription.channel);
  }

  /** Ends all connections, and opens no more. */
  public void close() {
    closed = true;
    follow();
  }

  /** Reacts to a change of masters or of their identities. */
  public void follow() {
    List<NodeSubscriptions> outdated;
    synchronized (this) {
      List.copyOf(unplaced).forEach(this::relocate);
      outdated = byNode.values().stream().filter(this::outdated).toList();
    }
    outdated.forEach(NodeSubscriptions::drop);
  }

  /** Whether some of a node's subscriptions belong elsewhere, or on a new connection. */
  boolean outdated(NodeSubscriptions onNode) {
    return onNode.serverReplaced()
        || onNode.members().stream().anyMatch(member -> !onNode.address.equals(homeOf(member)));
  }

  /**
   * Moves on what belongs elsewhere while a connection is down, and tells whether it is still
   * needed.
   */
  synchronized boolean regroup(NodeSubscriptions onNode) {
    for (ChannelSubscription member : onNode.members()) {
      if (!onNode.address.equals(homeOf(member))) {
        onNode.remove(member);
        relocate(member);
      }
    }
    if (onNode.isEmpty() || closed) {
      byNode.remove(onNode.address);
      return false;
    }
    return true;
  }

  private void relocate(ChannelSubscription subscription) {
    NodeSubscriptions onNode = place(subscription);
    if (onNode != null) {
      scheduler.execute(Lane.CONNECTIONS, () -> onNode.reconcile(subscription.channel));
    }
  }

  private @Nullable Address homeOf(ChannelSubscription subscription) {
    return closed ? null : router.table().masterOf(subscription.slot);
  }

  private synchronized @Nullable NodeSubscriptions place(ChannelSubscription subscription) {
    Address home = homeOf(subscription);
    if (home == null) {
      subscription.home = null;
      unplaced.add(subscription);
      return null;
    }
    unplaced.remove(subscription);
    NodeSubscriptions existing = byNode.get(home);
    NodeSubscriptions onNode =
        existing == null ? new NodeSubscriptions(home, this, router, scheduler) : existing;
    onNode.add(subscription);
    subscription.home = onNode;
    if (existing == null) {
      byNode.put(home, onNode);
      scheduler.execute(Lane.CONNECTIONS, onNode::run);
    }
    return onNode;
  }
}
