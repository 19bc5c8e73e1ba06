package dev.keystamp.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/**
 * One connection of a feed. The feed's thread reads; any thread writes, under the lock. Each
 * command has exactly one reply, so a queue tells which reply confirms which channel.
 */
final class FeedSession {
  private static final long PING_AFTER_MILLIS = 1000;
  private static final long SILENCE_NANOS = SECONDS.toNanos(3);
  private static final long WRITE_NANOS = SECONDS.toNanos(1);
  private static final byte[] MESSAGE = "message".getBytes(UTF_8);
  private static final byte[] SUBSCRIBE = Protocol.Command.SUBSCRIBE.getRaw();
  private static final byte[] UNSUBSCRIBE = Protocol.Command.UNSUBSCRIBE.getRaw();
  private static final byte[] PUBLISH = Protocol.Command.PUBLISH.getRaw();
  private static final byte[] PING = Protocol.Command.PING.getRaw();

  private static final class Channel {
    volatile List<Listening> listeners = List.of();
    boolean requested;
    boolean confirmed;
  }

  private final Connection connection;
  private final Feed feed;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<ByteBuffer, Channel> channels = new ConcurrentHashMap<>();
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

  /** Delivers messages until the connection fails, falls silent or has no subscription left. */
  void read() throws IOException {
    reconcile();
    long heardAt = System.nanoTime();
    while (alive && !feed.members.isEmpty()) {
      if (connection.awaitReply(PING_AFTER_MILLIS)) {
        connection.wire.readBy(System.nanoTime() + SILENCE_NANOS);
        take(connection.read());
        heardAt = System.nanoTime();
      } else if (System.nanoTime() - heardAt >= SILENCE_NANOS) {
        throw new SocketTimeoutException("no answer to the heartbeat");
      } else {
        send(List.of(PING), null);
        // This asks again for the channels that Redis has refused.
        reconcile();
      }
    }
  }

  void publish(byte[] channel, byte[] message) {
    send(List.of(PUBLISH, channel, message), null);
  }

  /** Subscribes to the channels that the feed's members want, and to no others. */
  void reconcile() {
    lock.lock();
    try {
      Map<ByteBuffer, List<Listening>> wanted =
          feed.members.stream().collect(Collectors.groupingBy(member -> member.channel));
      for (ByteBuffer name : channels.keySet()) {
        if (!wanted.containsKey(name)) {
          channels.remove(name);
          send(List.of(UNSUBSCRIBE, name.array()), null);
        }
      }
      wanted.forEach(this::serve);
    } finally {
      lock.unlock();
    }
  }

  private void serve(ByteBuffer name, List<Listening> listeners) {
    Channel channel = channels.computeIfAbsent(name, unused -> new Channel());
    channel.listeners = listeners;
    if (channel.confirmed) {
      confirm(channel);
    } else if (!channel.requested) {
      channel.requested = true;
      send(List.of(SUBSCRIBE, name.array()), channel);
    }
  }

  private void confirm(Channel channel) {
    channel.confirmed = true;
    if (alive) {
      channel.listeners.forEach(listener -> listener.confirm(this));
    }
  }

  private void take(@Nullable Object reply) throws IOException {
    if (reply instanceof List<?> push
        && push.size() == 3
        && push.get(0) instanceof byte[] type
        && Arrays.equals(type, MESSAGE)) {
      Channel channel = channels.get(ByteBuffer.wrap((byte[]) push.get(1)));
      if (channel != null) {
        channel.listeners.forEach(listener -> listener.deliver((byte[]) push.get(2)));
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
      channel.requested = accepted;
      if (accepted) {
        confirm(channel);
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
