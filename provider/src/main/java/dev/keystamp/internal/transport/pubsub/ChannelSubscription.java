package dev.keystamp.internal.transport.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.transport.Subscriber;
import dev.keystamp.internal.transport.Subscription;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One subscription. It is active while the connection that confirmed it is alive. */
final class ChannelSubscription implements Subscription {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

  final int slot;
  final String channel;
  volatile @Nullable NodeSubscriptions home;

  private final Subscriber subscriber;
  private final Subscriptions owner;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private volatile @Nullable PubSubConnection confirmedBy;
  private volatile boolean closed;

  ChannelSubscription(int slot, byte[] channel, Subscriber subscriber, Subscriptions owner) {
    this.slot = slot;
    this.channel = nameOf(channel);
    this.subscriber = subscriber;
    this.owner = owner;
  }

  /** A channel's bytes as a map key, one character a byte. */
  static String nameOf(byte[] channel) {
    return new String(channel, ISO_8859_1);
  }

  @Override
  public boolean active() {
    PubSubConnection connection = confirmedBy;
    return !closed && connection != null && connection.alive();
  }

  @Override
  public boolean awaitActive(Duration limit) {
    if (active()) {
      return true;
    }
    lock.lock();
    try {
      Deadline.after(limit)
          .await(
              (time, unit) -> {
                for (long left = unit.toNanos(time); left > 0 && !closed && !active(); ) {
                  left = changed.awaitNanos(left);
                }
                return closed || active();
              });
      return active();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void publish(byte[] channel, byte[] message) {
    NodeSubscriptions current = home;
    if (current != null) {
      current.publish(channel, message);
    }
  }

  @Override
  public CompletableFuture<Void> ping() {
    PubSubConnection connection = confirmedBy;
    return closed || connection == null
        ? CompletableFuture.failedFuture(PubSubConnection.lost())
        : connection.ping();
  }

  @Override
  public void close() {
    closed = true;
    owner.remove(this);
    signal();
  }

  void confirm(PubSubConnection connection) {
    confirmedBy = connection;
    signal();
  }

  void deliver(byte[] message) {
    try {
      if (!closed) {
        subscriber.onMessage(message);
      }
    } catch (RuntimeException e) {
      LOG.warn("A subscriber failed to take a message", e);
    }
  }

  /** Tells the subscriber of the end of its connection, if it had one. */
  void lose() {
    boolean wasConfirmed = confirmedBy != null;
    confirmedBy = null;
    try {
      if (wasConfirmed && !closed) {
        subscriber.onLost();
      }
    } catch (RuntimeException e) {
      LOG.warn("A subscriber failed to take the loss of its subscription", e);
    }
  }

  private void signal() {
    lock.lock();
    try {
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
