package dev.keystamp.internal.transport.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.connection.Failures;
import dev.keystamp.internal.transport.pipeline.Node;
import dev.keystamp.internal.transport.pubsub.ConnectionPair.Publication;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Protocol;

/**
 * An unbroken stream of one node's messages. One thread reads; any thread writes, under the lock,
 * which is never held while a subscriber runs. The stream goes on when its sockets are replaced for
 * new credentials.
 */
@SuppressWarnings("FutureReturnValueIgnored") // An answer fails only when the stream has ended.
final class PubSubConnection {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final byte[] SUBSCRIBE = Protocol.Command.SUBSCRIBE.getRaw();
  private static final byte[] UNSUBSCRIBE = Protocol.Command.UNSUBSCRIBE.getRaw();
  private static final byte[] PUBLISH = Protocol.Command.PUBLISH.getRaw();
  private static final List<byte[]> PING = List.of(Protocol.Command.PING.getRaw());

  private final Node node;
  private final NodeSubscriptions owner;
  private final PeriodicTask heartbeat;
  private final ReentrantLock lock = new ReentrantLock();

  /** The channels that Redis has been asked for, each with its answer. */
  private final Map<String, CompletableFuture<Boolean>> requested = new HashMap<>();

  private final Set<ConnectionPair> open = ConcurrentHashMap.newKeySet();
  private volatile ConnectionPair current;
  private volatile @Nullable ConnectionPair successor;
  private volatile boolean alive = true;

  PubSubConnection(Node node, NodeSubscriptions owner, Scheduler scheduler) {
    this.node = node;
    this.owner = owner;
    current = new ConnectionPair(node, owner::complain);
    open.add(current);
    heartbeat = scheduler.every(HEARTBEAT, Lane.CONNECTIONS, this::beat);
  }

  boolean alive() {
    return alive;
  }

  /** Whether the node has since been a replica or another process, so that messages went past. */
  boolean serverReplaced() {
    ServerIdentity now = node.contact().identity();
    ServerIdentity then = current.server();
    return now != null && now.readAt() - then.readAt() > 0 && !now.continues(then);
  }

  void end() {
    alive = false;
    heartbeat.close();
    open.forEach(ConnectionPair::close);
  }

  /** Ends it, waits for a thread that may still be confirming a subscription, and fails pings. */
  void endAndSettle() {
    end();
    underLock(requested::clear);
    open.forEach(pair -> pair.abandon(lost()));
  }

  /** Delivers messages until the connection fails, falls silent or has no subscription left. */
  void read() throws IOException {
    heartbeat.start();
    owner.channels().forEach(this::reconcile);
    while (alive && !owner.isEmpty()) {
      deliver(current.read());
      ConnectionPair next = successor;
      if (next != null) {
        handOver(current, next);
        successor = null;
      }
    }
  }

  void publish(byte[] channel, byte[] message) {
    underLock(() -> current.sendAside(List.of(PUBLISH, channel, message)));
  }

  /** An error, such as {@code MISCONF}, takes the same place in the stream as {@code PONG}. */
  CompletableFuture<Void> ping() {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    underLock(
        () -> {
          if (alive) {
            current.send(PING, answer);
          } else {
            answer.completeExceptionally(lost());
          }
        });
    return answer.thenAccept(accepted -> {});
  }

  /** Subscribes to the channel if it has members, and unsubscribes if not. */
  void reconcile(String channel) {
    underLock(
        () -> {
          if (!alive) {
            return;
          }
          CompletableFuture<Boolean> answer = requested.get(channel);
          if (owner.membersOf(channel).isEmpty()) {
            if (requested.remove(channel) != null) {
              send(UNSUBSCRIBE, channel, accepted -> {});
            }
          } else if (answer == null) {
            requested.put(channel, send(SUBSCRIBE, channel, accepted -> reconcile(channel)));
          } else if (answer.getNow(false)) {
            owner.membersOf(channel).forEach(member -> member.confirm(this));
          }
        });
  }

  private void deliver(@Nullable Publication message) {
    if (message != null) {
      owner.membersOf(message.channel()).forEach(member -> member.deliver(message.body()));
    }
  }

  /** The ping comes last, since its answer is what makes the reader look for a successor. */
  private void beat() {
    try {
      if (successor == null) {
        underLock(() -> current.sendAside(PING));
        current.collectReplies();
        retryRefusedChannels();
        if (current.loginOutdated()) {
          openSuccessor();
        }
      }
      underLock(() -> current.send(PING, new CompletableFuture<>()));
    } catch (IOException e) {
      end();
    }
  }

  private void retryRefusedChannels() {
    underLock(
        () -> {
          if (requested.values().removeIf(answer -> !answer.getNow(true))) {
            owner.channels().forEach(this::reconcile);
          }
        });
  }

  private void openSuccessor() {
    try {
      ConnectionPair next = new ConnectionPair(node, owner::complain);
      open.add(next);
      if (alive && next.server().continues(current.server())) {
        successor = next;
      } else {
        end();
      }
    } catch (RedisAccessException e) {
      LOG.debug("Cannot renew the subscriptions' login yet", e);
    }
  }

  /**
   * Moves to new sockets with no message lost or repeated, since a subscribed connection cannot log
   * in again. A server sends its messages to all subscribers in one order, so one marker cuts both
   * streams at the same place:
   *
   * <ol>
   *   <li>Both subscribe to all channels and to the marker's. Commands now go to the new one.
   *   <li>When both have confirmed, the marker is published.
   *   <li>The old stream is delivered up to the marker, and the new one from the marker on.
   * </ol>
   */
  private void handOver(ConnectionPair old, ConnectionPair next) throws IOException {
    String marker;
    CompletableFuture<Boolean> ready;
    lock.lock();
    try {
      requested.values().removeIf(answer -> !answer.getNow(true));
      List<String> channels = List.copyOf(requested.keySet());
      // Named after a real channel, so that an ACL that allows those allows it too.
      marker = channels.stream().findAny().orElse("") + "#" + UUID.randomUUID();
      send(SUBSCRIBE, marker, this::endUnless);
      current = next;
      channels.forEach(channel -> send(SUBSCRIBE, channel, this::endUnless));
      ready = send(SUBSCRIBE, marker, this::endUnless);
    } finally {
      lock.unlock();
    }
    while (old.unanswered() > 0) {
      deliver(old.read());
    }
    while (!ready.isDone()) {
      next.read();
    }
    publish(marker.getBytes(ISO_8859_1), new byte[0]);
    readUpTo(marker, old, this::deliver);
    readUpTo(marker, next, message -> {});
    underLock(() -> send(UNSUBSCRIBE, marker, accepted -> {}));
    old.close();
    open.remove(old);
    // Those that were refused may be allowed now.
    owner.channels().forEach(this::reconcile);
  }

  private static void readUpTo(String marker, ConnectionPair pair, Consumer<Publication> receiver)
      throws IOException {
    while (true) {
      Publication message = pair.read();
      if (message != null) {
        if (message.channel().equals(marker)) {
          return;
        }
        receiver.accept(message);
      }
    }
  }

  private void endUnless(boolean accepted) {
    if (!accepted) {
      end();
    }
  }

  private CompletableFuture<Boolean> send(byte[] command, String channel, Consumer<Boolean> then) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    answer.thenAccept(then);
    current.send(List.of(command, channel.getBytes(ISO_8859_1)), answer);
    return answer;
  }

  private void underLock(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  static RedisAccessException lost() {
    return Failures.unavailable("The subscription is not active");
  }
}
