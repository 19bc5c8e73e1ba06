package dev.keystamp.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.io.IOException;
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
final class Feed {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);
  private static final long FIRST_PAUSE_MILLIS = 5;
  private static final long MAX_PAUSE_MILLIS = 250;

  final Address address;

  /** Changed only under the monitor of {@link Subscriptions}; the lists are immutable. */
  private final Map<String, List<Listening>> channels = new ConcurrentHashMap<>();

  private final Subscriptions owner;
  private final Connector connector;
  private final Background background;
  private volatile @Nullable FeedSession session;
  private @Nullable String lastComplaint;

  Feed(Address address, Subscriptions owner, Connector connector, Background background) {
    this.address = address;
    this.owner = owner;
    this.connector = connector;
    this.background = background;
  }

  /** Connects again and again, until no subscription is left. */
  void run() {
    long pause = FIRST_PAUSE_MILLIS;
    while (owner.regroup(this)) {
      long began = System.nanoTime();
      listen();
      if (!isEmpty()) {
        owner.suspect();
        boolean lasted = System.nanoTime() - began > MILLISECONDS.toNanos(MAX_PAUSE_MILLIS);
        pause = lasted ? FIRST_PAUSE_MILLIS : Math.min(2 * pause, MAX_PAUSE_MILLIS);
        background.pause(pause);
      }
    }
  }

  void add(Listening member) {
    channels.merge(
        member.channel,
        List.of(member),
        (old, one) -> Stream.concat(old.stream(), one.stream()).toList());
  }

  void remove(Listening member) {
    channels.computeIfPresent(
        member.channel,
        (name, old) -> {
          List<Listening> rest = old.stream().filter(other -> !other.equals(member)).toList();
          return rest.isEmpty() ? null : rest;
        });
  }

  boolean isEmpty() {
    return channels.isEmpty();
  }

  Set<String> channels() {
    return channels.keySet();
  }

  List<Listening> members() {
    return channels.values().stream().flatMap(List::stream).toList();
  }

  List<Listening> membersOf(String channel) {
    return channels.getOrDefault(channel, List.of());
  }

  /** Subscribes or unsubscribes, after the channel's members have changed. */
  void reconcile(String channel) {
    FeedSession current = session;
    if (current != null) {
      current.reconcile(channel);
    }
  }

  void publish(byte[] channel, byte[] message) {
    FeedSession current = session;
    if (current != null) {
      current.publish(channel, message);
    }
  }

  /** Ends the connection; the feed's thread then tells the subscribers and opens another. */
  void drop() {
    FeedSession current = session;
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
    Connection connection = null;
    try {
      connection = connector.toMaster(address, Connector.BACKGROUND_NANOS);
      // The newer protocol lets a subscribed connection publish.
      connection.ask("HELLO", "3");
      FeedSession opened = new FeedSession(connection, this);
      session = opened;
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
      FeedSession ended = session;
      session = null;
      if (ended != null) {
        ended.endAndSettle();
      }
      if (connection != null) {
        connection.close();
      }
      members().forEach(Listening::lose);
    }
  }
}
