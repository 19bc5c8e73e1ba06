package dev.keystamp.internal.transport;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each subscription on the feed of its slot's master. A subscription changes feeds only on
 * its feed's thread, after it has been told of the loss, so its subscriber is never called twice at
 * once.
 */
final class Subscriptions {
  private final SlotTable table;
  private final Directory directory;
  private final Connector connector;
  private final Background background;
  private final Map<Address, Feed> feeds = new HashMap<>();
  private final Set<Listening> unplaced = new HashSet<>();

  Subscriptions(SlotTable table, Directory directory, Connector connector, Background background) {
    this.table = table;
    this.directory = directory;
    this.connector = connector;
    this.background = background;
  }

  Subscription add(int slot, byte[] channel, Subscriber subscriber) {
    Listening listening = new Listening(slot, channel, subscriber, this);
    Feed feed = place(listening);
    if (feed != null) {
      feed.reconcile(listening.channel);
    } else {
      directory.refresh();
    }
    return listening;
  }

  void remove(Listening listening) {
    Feed feed;
    synchronized (this) {
      unplaced.remove(listening);
      feed = listening.feed;
      listening.feed = null;
      if (feed == null) {
        return;
      }
      feed.remove(listening);
    }
    feed.reconcile(listening.channel);
  }

  /** Reacts to a change of masters. */
  void follow() {
    List<Feed> outdated;
    synchronized (this) {
      List.copyOf(unplaced).forEach(this::relocate);
      outdated = feeds.values().stream().filter(this::outdated).toList();
    }
    outdated.forEach(Feed::drop);
  }

  /** Whether some of the feed's subscriptions belong elsewhere. */
  boolean outdated(Feed feed) {
    return feed.members().stream().anyMatch(member -> !feed.address.equals(homeOf(member)));
  }

  /** Moves on what belongs elsewhere while a feed is down, and tells whether it is still needed. */
  synchronized boolean regroup(Feed feed) {
    for (Listening member : feed.members()) {
      if (!feed.address.equals(homeOf(member))) {
        feed.remove(member);
        relocate(member);
      }
    }
    if (feed.isEmpty() || background.closed()) {
      feeds.remove(feed.address);
      return false;
    }
    return true;
  }

  /** A feed has lost its connection, perhaps because its node is no longer the master. */
  void suspect() {
    directory.refresh();
  }

  private void relocate(Listening listening) {
    Feed feed = place(listening);
    if (feed != null) {
      background.execute(() -> feed.reconcile(listening.channel));
    }
  }

  private @Nullable Address homeOf(Listening listening) {
    Node master = table.masterOf(listening.slot);
    return master == null || background.closed() ? null : master.address;
  }

  private synchronized @Nullable Feed place(Listening listening) {
    Address home = homeOf(listening);
    if (home == null) {
      listening.feed = null;
      unplaced.add(listening);
      return null;
    }
    unplaced.remove(listening);
    Feed existing = feeds.get(home);
    Feed feed = existing == null ? new Feed(home, this, connector, background) : existing;
    feed.add(listening);
    listening.feed = feed;
    if (existing == null) {
      feeds.put(home, feed);
      background.execute(feed::run);
    }
    return feed;
  }
}
