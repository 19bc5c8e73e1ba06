package dev.keystamp.internal.engine.event;

import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.layout.Bytes;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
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

  private record Letter(EntryChange event, CountDownLatch delivered) {}

  private final String cache;
  private final Statistics statistics;
  private final Executor threads;
  private final Consumer<EntryChange> listener;
  private final Queue<Letter> letters = new ConcurrentLinkedQueue<>();
  private final Map<Bytes, Letter> lastOfKey = new ConcurrentHashMap<>();
  private final Semaphore room = new Semaphore(CAPACITY_BYTES);
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ReentrantLock delivering = new ReentrantLock();
  private volatile boolean overflowing;
  private volatile boolean closed;

  Mailbox(String cache, Statistics statistics, Executor threads, Consumer<EntryChange> listener) {
    this.cache = cache;
    this.statistics = statistics;
    this.threads = threads;
    this.listener = listener;
  }

  /** Queues an event, or drops it if there is no room within this time. */
  void offer(EntryChange event, Duration patience) {
    if (closed) {
      return;
    }
    if (!reserve(
        weightOf(event),
        overflowing || delivering.isHeldByCurrentThread() ? Duration.ZERO : patience)) {
      statistics.observer().droppedEvent();
      if (!overflowing) {
        overflowing = true;
        LOG.warn("A listener of cache '{}' is 64 MB of events behind; new ones are dropped", cache);
      }
      return;
    }
    Letter letter = new Letter(event, new CountDownLatch(1));
    lastOfKey.put(event.redisKey().bytes(), letter);
    letters.add(letter);
    schedule();
  }

  /** Waits until the listener has had the events that are queued for a key, or the deadline. */
  void awaitDelivery(Bytes key, Deadline deadline) {
    Letter last = lastOfKey.get(key);
    if (last != null && !delivering.isHeldByCurrentThread()) {
      deadline.awaitInterruptibly(last.delivered::await);
    }
  }

  private boolean reserve(int bytes, Duration patience) {
    return room.tryAcquire(bytes)
        || (!patience.isZero()
            && Deadline.after(patience)
                .awaitInterruptibly((time, unit) -> room.tryAcquire(bytes, time, unit)));
  }

  private void schedule() {
    if (!letters.isEmpty() && !closed && scheduled.compareAndSet(false, true)) {
      threads.execute(this::drain);
    }
  }

  private void drain() {
    delivering.lock();
    try {
      for (Letter letter = letters.poll(); letter != null && !closed; letter = letters.poll()) {
        EntryChange event = letter.event;
        try {
          listener.accept(event);
        } catch (RuntimeException e) {
          LOG.warn("A listener of cache '{}' failed", cache, e);
        } finally {
          room.release(weightOf(event));
          lastOfKey.remove(event.redisKey().bytes(), letter);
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

  private static int weightOf(EntryChange event) {
    long bytes =
        OVERHEAD_BYTES
            + event.redisKey().bytes().array().length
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
