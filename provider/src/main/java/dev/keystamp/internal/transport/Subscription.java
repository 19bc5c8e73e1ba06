package dev.keystamp.internal.transport;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A standing subscription to one channel. */
public interface Subscription extends AutoCloseable {

  /** Whether Redis has confirmed the subscription on a connection that is not known to be lost. */
  boolean active();

  /** Waits at most this long until it is active, and tells whether it is. */
  boolean awaitActive(Duration limit);

  /**
   * Publishes on the same node without waiting for a reply; the message is dropped if the node is
   * away. A subscriber may call it from {@link Subscriber#onMessage}. It is not ordered with {@link
   * #ping}.
   */
  void publish(byte[] channel, byte[] message);

  /**
   * Sends {@code PING} on the subscribed connection. The future completes, on a thread that must
   * not be blocked, once every message that the node published before this call has been delivered
   * to its subscribers. It fails if this subscription is not active, or is lost before the answer.
   */
  CompletableFuture<Void> ping();

  @Override
  void close();
}
