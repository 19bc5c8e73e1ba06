package dev.keystamp.internal.transport.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.Connector;
import dev.keystamp.internal.transport.connection.ErrorReply;
import dev.keystamp.internal.transport.pipeline.Node;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A subscribed connection, and a second one to the same server that publishes, which a subscribed
 * one cannot do in RESP2. Writers take turns under their owner's lock. Each command has exactly one
 * reply, so a queue tells which reply answers which.
 */
final class ConnectionPair implements AutoCloseable {
  /** How long a connection that is pinged every second may stay silent. */
  private static final long SILENCE_NANOS = SECONDS.toNanos(3);

  private static final long WRITE_NANOS = SECONDS.toNanos(1);
  private static final byte[] MESSAGE = "message".getBytes(UTF_8);

  /** Something that was published. */
  @SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
  record Publication(String channel, byte[] body) {}

  private final Connection subscribed;
  private final Connection publishing;
  private final Consumer<RedisAccessException> onRefusal;
  private final Queue<CompletableFuture<Boolean>> awaited = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unreadReplies = new AtomicInteger();

  ConnectionPair(Node node, Consumer<RedisAccessException> onRefusal) {
    this.onRefusal = onRefusal;
    subscribed = node.connect(Connector.BACKGROUND_NANOS);
    try {
      publishing = node.connect(Connector.BACKGROUND_NANOS);
    } catch (RuntimeException | Error e) {
      subscribed.close();
      throw e;
    }
  }

  /** Who the server was when the subscribed connection opened. */
  ServerIdentity server() {
    return subscribed.identity();
  }

  boolean loginOutdated() {
    return subscribed.loginOutdated() || publishing.loginOutdated();
  }

  /** Sends a command on the subscribed connection. The answer says whether it was accepted. */
  void send(List<byte[]> words, CompletableFuture<Boolean> answer) {
    awaited.add(answer);
    write(subscribed, words);
  }

  /** Sends a command on the other connection. Its reply waits for {@link #collectReplies}. */
  void sendAside(List<byte[]> words) {
    write(publishing, words);
    unreadReplies.incrementAndGet();
  }

  /** How many commands on the subscribed connection have no reply yet. */
  int unanswered() {
    return awaited.size();
  }

  /** Reads a message, or reads a reply, hands that to its command, and returns null. */
  @Nullable Publication read() throws IOException {
    subscribed.readWithin(SILENCE_NANOS);
    Object reply = subscribed.read();
    if (reply instanceof List<?> push
        && push.size() == 3
        && push.get(0) instanceof byte[] type
        && Arrays.equals(type, MESSAGE)) {
      return new Publication(
          ChannelSubscription.nameOf((byte[]) push.get(1)), (byte[]) push.get(2));
    }
    CompletableFuture<Boolean> answer = awaited.poll();
    if (answer == null) {
      throw new IOException("a reply to no command");
    }
    answer.complete(accepted(reply));
    return null;
  }

  /** Reads the replies that the publishing connection owes. */
  void collectReplies() throws IOException {
    publishing.readWithin(SILENCE_NANOS);
    for (int left = unreadReplies.getAndSet(0); left > 0; left--) {
      accepted(publishing.read());
    }
  }

  /** Fails the commands that will get no reply. Nobody reads or writes any more. */
  void abandon(RedisAccessException failure) {
    for (var answer = awaited.poll(); answer != null; answer = awaited.poll()) {
      answer.completeExceptionally(failure);
    }
  }

  @Override
  public void close() {
    subscribed.close();
    publishing.close();
  }

  private boolean accepted(@Nullable Object reply) {
    if (reply instanceof ErrorReply error) {
      onRefusal.accept(error.toSetupFailure(subscribed.address()));
    }
    return !(reply instanceof ErrorReply);
  }

  private void write(Connection connection, List<byte[]> words) {
    try {
      connection.writeWithin(WRITE_NANOS);
      connection.write(words);
      connection.flush();
    } catch (IOException e) {
      // The reader then fails, and reports the loss.
      close();
    }
  }
}
