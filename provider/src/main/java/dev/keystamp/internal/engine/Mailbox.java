package dev.keystamp.internal.engine;

import dev.keystamp.internal.engine.Coder.Payload;
import dev.keystamp.internal.store.Bytes;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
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
  private static final int OVERHEAD_BYTES = 320;
  private static final Duration PARTING = Duration.ofSeconds(1);

  private record Letter(Outcome.Event event, CountDownLatch delivered) {}

  private final Parts<?, ?> parts;
  private final Consumer<Outcome.Event> listener;
  private final Queue<Letter> letters = new ConcurrentLinkedQueue<>();
  private final Map<Bytes, Letter> lastOfKey = new ConcurrentHashMap<>();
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
    if (closed) {
      return;
    }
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
    Letter letter = new Letter(event, new CountDownLatch(1));
    lastOfKey.put(event.slot().key(), letter);
    letters.add(letter);
    schedule();
  }

  /** Waits until the listener has had the events that are queued for a key, or the deadline. */
  void awaitDelivery(Bytes key, long deadline) {
    Letter last = lastOfKey.get(key);
    if (last != null && !delivering.isHeldByCurrentThread()) {
      EventOrder.await(last.delivered, deadline);
    }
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
    if (!letters.isEmpty() && !closed && scheduled.compareAndSet(false, true)) {
      parts.workers().events().execute(this::drain);
    }
  }

  private void drain() {
    delivering.lock();
    try {
      for (Letter letter = letters.poll(); letter != null && !closed; letter = letters.poll()) {
        Outcome.Event event = letter.event;
        try {
          listener.accept(event);
        } catch (RuntimeException e) {
          LOG.warn("A listener of cache '{}' failed", parts.name(), e);
        } finally {
          room.release(weightOf(event));
          lastOfKey.remove(event.slot().key(), letter);
          letter.delivered.countDown();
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
    letters.clear();
    lastOfKey.clear();
  }
}
