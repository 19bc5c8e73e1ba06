package dev.keystamp.internal.transport.pubsub;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.pipeline.Router;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The subscriptions on one node, and the thread that connects and reads for them. */
final class NodeSubscriptions {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);
  private static final long FIRST_PAUSE_MILLIS = 5;
  private static final long MAX_PAUSE_MILLIS = 250;

  final Address address;

  /** Changed only under the monitor of {@link Subscriptions}; the lists are immutable. */
  private final Map<String, List<ChannelSubscription>> channels = new ConcurrentHashMap<>();

  private final Subscriptions owner;
  private final Router router;
  private final Scheduler scheduler;
  private volatile @Nullable PubSubConnection connection;
  private volatile @Nullable String lastComplaint;
  private long pauseMillis = FIRST_PAUSE_MILLIS;

  NodeSubscriptions(Address address, Subscriptions owner, Router router, Scheduler scheduler) {
    this.address = address;
    this.owner = owner;
    this.router = router;
    this.scheduler = scheduler;
  }

  /** Connects again and again, until no subscription is left. */
  void run() {
    if (!owner.regroup(this)) {
      return;
    }
    long began = scheduler.clock().nanos();
    listen();
    if (isEmpty()) {
      scheduler.execute(Lane.CONNECTIONS, this::run);
      return;
    }
    // Its node may no longer be the master.
    router.topology().refresh();
    boolean lasted = scheduler.clock().nanos() - began > MILLISECONDS.toNanos(MAX_PAUSE_MILLIS);
    pauseMillis = lasted ? FIRST_PAUSE_MILLIS : Math.min(2 * pauseMillis, MAX_PAUSE_MILLIS);
    scheduler.after(Duration.ofMillis(pauseMillis), Lane.CONNECTIONS, this::run);
  }

  /** Whether the connection leads to a server that is no longer the one it subscribed on. */
  boolean serverReplaced() {
    PubSubConnection current = connection;
    return current != null && current.serverReplaced();
  }

  void add(ChannelSubscription member) {
    channels.merge(
        member.channel,
        List.of(member),
        (old, one) -> Stream.concat(old.stream(), one.stream()).toList());
  }

  void remove(ChannelSubscription member) {
    channels.computeIfPresent(
        member.channel,
        (name, old) -> {
          List<ChannelSubscription> rest =
              old.stream().filter(other -> !other.equals(member)).toList();
          return rest.isEmpty() ? null : rest;
        });
  }

  boolean isEmpty() {
    return channels.isEmpty();
  }

  Set<String> channels() {
    return channels.keySet();
  }

  List<ChannelSubscription> members() {
    return channels.values().stream().flatMap(List::stream).toList();
  }

  List<ChannelSubscription> membersOf(String channel) {
    return channels.getOrDefault(channel, List.of());
  }

  /** Subscribes or unsubscribes, after the channel's members have changed. */
  void reconcile(String channel) {
    PubSubConnection current = connection;
    if (current != null) {
      current.reconcile(channel);
    }
  }

  void publish(byte[] channel, byte[] message) {
    PubSubConnection current = connection;
    if (current != null) {
      current.publish(channel, message);
    }
  }

  /** Ends the connection; the reading thread then tells the subscribers and opens another. */
  void drop() {
    PubSubConnection current = connection;
    if (current != null) {
      current.end();
    }
  }

  /** Logs a wrong set-up, which no caller would hear of, but not each time it recurs. */
  void complain(RedisAccessException failure) {
    if (!(failure instanceof RedisUnavailableException)
        && !Objects.equals(failure.getMessage(), lastComplaint)) {
      lastComplaint = failure.getMessage();
      LOG.warn("Cannot subscribe or publish: {}", lastComplaint);
    }
  }

  private void listen() {
    try {
      PubSubConnection opened = new PubSubConnection(router.nodeAt(address), this, scheduler);
      connection = opened;
      if (!owner.outdated(this)) {
        opened.read();
      }
    } catch (RedisAccessException e) {
      complain(e);
    } catch (IOException e) {
      LOG.debug("Lost the subscriptions on Redis at {}", address, e);
    } catch (RuntimeException | Error e) {
      LOG.warn("Lost the subscriptions on Redis at {}", address, e);
    } finally {
      PubSubConnection ended = connection;
      connection = null;
      if (ended != null) {
        ended.endAndSettle();
      }
      members().forEach(ChannelSubscription::lose);
    }
  }
}
