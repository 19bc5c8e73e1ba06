package dev.keystamp.internal.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/**
 * One connection of a feed. The feed's thread reads; any thread writes, under the lock. Each
 * command has exactly one reply, so a queue tells which reply confirms which channel.
 */
final class FeedSession {
  private static final long PING_AFTER_MILLIS = 1000;
  private static final long SILENCE_NANOS = SECONDS.toNanos(3);
  private static final long RETRY_NANOS = SECONDS.toNanos(1);
  private static final long WRITE_NANOS = SECONDS.toNanos(1);
  private static final byte[] MESSAGE = "message".getBytes(UTF_8);
  private static final byte[] SUBSCRIBE = Protocol.Command.SUBSCRIBE.getRaw();
  private static final byte[] UNSUBSCRIBE = Protocol.Command.UNSUBSCRIBE.getRaw();
  private static final byte[] PUBLISH = Protocol.Command.PUBLISH.getRaw();
  private static final byte[] PING = Protocol.Command.PING.getRaw();

  private static final class Channel {
    final String name;
    boolean confirmed;

    Channel(String name) {
      this.name = name;
    }
  }

  private final Connection connection;
  private final Feed feed;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<String, Channel> requested = new HashMap<>();
  private final Set<String> refused = new HashSet<>();
  private final Queue<Optional<Channel>> awaited = new ConcurrentLinkedQueue<>();
  private volatile boolean alive = true;

  FeedSession(Connection connection, Feed feed) {
    this.connection = connection;
    this.feed = feed;
  }

  boolean alive() {
    return alive;
  }

  void end() {
    alive = false;
    connection.close();
  }

  /** Ends the session, and waits for a thread that may still be confirming a subscription. */
  void endAndSettle() {
    end();
    lock.lock();
    try {
      requested.clear();
    } finally {
      lock.unlock();
    }
  }

  /** Delivers messages until the connection fails, falls silent or has no subscription left. */
  void read() throws IOException {
    feed.channels().forEach(this::reconcile);
    long heardAt = System.nanoTime();
    long retriedAt = heardAt;
    while (alive && !feed.isEmpty()) {
      if (connection.awaitReply(PING_AFTER_MILLIS)) {
        connection.wire.readBy(System.nanoTime() + SILENCE_NANOS);
        take(connection.read());
        heardAt = System.nanoTime();
      } else if (System.nanoTime() - heardAt >= SILENCE_NANOS) {
        throw new SocketTimeoutException("no answer to the heartbeat");
      } else {
        send(List.of(PING), null);
      }
      if (heardAt - retriedAt > RETRY_NANOS) {
        retriedAt = heardAt;
        refused.forEach(this::reconcile);
        refused.clear();
      }
    }
  }

  void publish(byte[] channel, byte[] message) {
    send(List.of(PUBLISH, channel, message), null);
  }

  /** Subscribes to the channel if the feed has members for it, and unsubscribes if not. */
  void reconcile(String name) {
    lock.lock();
    try {
      Channel channel = requested.get(name);
      if (feed.membersOf(name).isEmpty()) {
        if (requested.remove(name) != null) {
          send(List.of(UNSUBSCRIBE, name.getBytes(ISO_8859_1)), null);
        }
      } else if (channel == null) {
        channel = new Channel(name);
        requested.put(name, channel);
        send(List.of(SUBSCRIBE, name.getBytes(ISO_8859_1)), channel);
      } else if (channel.confirmed && alive) {
        feed.membersOf(name).forEach(member -> member.confirm(this));
      }
    } finally {
      lock.unlock();
    }
  }

  private void take(@Nullable Object reply) throws IOException {
    if (reply instanceof List<?> push
        && push.size() == 3
        && push.get(0) instanceof byte[] type
        && Arrays.equals(type, MESSAGE)) {
      for (Listening member : feed.membersOf(Listening.nameOf((byte[]) push.get(1)))) {
        member.deliver((byte[]) push.get(2));
      }
      return;
    }
    if (reply instanceof ErrorReply error) {
      feed.complain(error.toSetupFailure(feed.address));
    }
    Optional<Channel> subject = awaited.poll();
    if (subject == null) {
      throw new IOException("a reply to no command");
    }
    subject.ifPresent(channel -> conclude(channel, !(reply instanceof ErrorReply)));
  }

  private void conclude(Channel channel, boolean accepted) {
    lock.lock();
    try {
      if (accepted) {
        channel.confirmed = true;
        reconcile(channel.name);
      } else {
        requested.remove(channel.name, channel);
        refused.add(channel.name);
      }
    } finally {
      lock.unlock();
    }
  }

  private void send(List<byte[]> words, @Nullable Channel confirms) {
    lock.lock();
    try {
      if (alive) {
        awaited.add(Optional.ofNullable(confirms));
        connection.wire.writeBy(System.nanoTime() + WRITE_NANOS);
        connection.write(words);
        connection.flush();
      }
    } catch (IOException e) {
      end();
    } finally {
      lock.unlock();
    }
  }
}
