package dev.keystamp.internal.engine;

import dev.keystamp.internal.engine.Coder.Payload;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The events that wait for one listener, bounded in bytes and delivered in order off the sender's
 * thread.
 */
final class Mailbox {
  private static final Logger LOG = LoggerFactory.getLogger(Mailbox.class);
  private static final int CAPACITY_BYTES = 64 << 20;
  private static final int OVERHEAD_BYTES = 256;
  private static final Duration PARTING = Duration.ofSeconds(1);

  private final Parts<?, ?> parts;
  private final Consumer<Outcome.Event> listener;
  private final Queue<Outcome.Event> events = new ConcurrentLinkedQueue<>();
  private final Semaphore room = new Semaphore(CAPACITY_BYTES);
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ReentrantLock delivering = new ReentrantLock();
  private volatile boolean overflowing;
  private volatile boolean closed;

  Mailbox(Parts<?, ?> parts, Consumer<Outcome.Event> listener) {
    this.parts = parts;
    this.listener = listener;
  }

  /** Queues an event, or drops it if there is no room within this time. */
  void offer(Outcome.Event event, Duration patience) {
    if (!reserve(
        weightOf(event),
        overflowing || delivering.isHeldByCurrentThread() ? Duration.ZERO : patience)) {
      parts.observer().droppedEvent();
      if (!overflowing) {
        overflowing = true;
        LOG.warn(
            "A listener of cache '{}' is 64 MB of events behind; new ones are dropped",
            parts.name());
      }
      return;
    }
    events.add(event);
    schedule();
  }

  private boolean reserve(int bytes, Duration patience) {
    try {
      return room.tryAcquire(bytes)
          || (!patience.isZero()
              && room.tryAcquire(bytes, patience.toNanos(), TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private void schedule() {
    if (!events.isEmpty() && !closed && scheduled.compareAndSet(false, true)) {
      parts.workers().events().execute(this::drain);
    }
  }

  private void drain() {
    delivering.lock();
    try {
      for (Outcome.Event event = events.poll(); event != null && !closed; event = events.poll()) {
        try {
          listener.accept(event);
        } catch (RuntimeException e) {
          LOG.warn("A listener of cache '{}' failed", parts.name(), e);
        } finally {
          room.release(weightOf(event));
        }
      }
      overflowing = false;
    } finally {
      delivering.unlock();
      scheduled.set(false);
      schedule();
    }
  }

  private static int weightOf(Outcome.Event event) {
    long bytes =
        OVERHEAD_BYTES
            + event.slot().key().array().length
            + sizeOf(event.value())
            + sizeOf(event.old());
    return (int) Math.min(CAPACITY_BYTES, bytes);
  }

  private static long sizeOf(@Nullable Payload payload) {
    return payload == null ? 0 : payload.buffer().length;
  }

  /** Gives the listener a moment to catch up, then drops what is left. */
  void close() {
    if (!delivering.isHeldByCurrentThread()) {
      reserve(CAPACITY_BYTES, PARTING);
    }
    closed = true;
    events.clear();
  }
}
