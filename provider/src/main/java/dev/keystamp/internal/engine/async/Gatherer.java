package dev.keystamp.internal.engine.async;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Makes one bulk call of the small calls that are waiting. It adds no delay: a batch is what has
 * come while its thread woke up, or while the earlier batches were under way. Each node has its own
 * line, so that one that is silent holds up no call to another.
 *
 * @param <I> what a call has one or more of, such as a key
 * @param <R> the bulk call's result for one of those
 */
final class Gatherer<I, R> {
  /** What fits one command. The transport sends one caller's commands that write one by one. */
  private static final int BATCH_ITEMS = 256;

  private static final int BATCH_BYTES = 256 * 1024;

  /** With this many under way, calls wait for one to end, unless they fill a batch. */
  private static final int BATCHES_AT_ONCE = 4;

  private static final int FULL_BATCHES_AT_ONCE = 16;

  /** A call, and what it does with the results of its items. */
  record GatheredCall<I, R>(Job<?> job, List<I> items, Consumer<List<R>> then) {}

  private final AsyncQueue queue;
  private final AsyncThreads.CallLane lane;
  private final Function<List<I>, List<R>> bulkCall;
  private final Map<String, NodeQueue> lines = new ConcurrentHashMap<>();

  Gatherer(AsyncQueue queue, AsyncThreads.CallLane lane, Function<List<I>, List<R>> bulkCall) {
    this.queue = queue;
    this.lane = lane;
    this.bulkCall = bulkCall;
  }

  /** A larger call gains nothing from company, and its failure should be its own. */
  static boolean isSmall(Job<?> job, int items) {
    return items <= BATCH_ITEMS && job.bytes <= BATCH_BYTES;
  }

  /** Accepts a call, or throws. */
  void add(String node, GatheredCall<I, R> part) {
    NodeQueue line = lines.computeIfAbsent(node, any -> new NodeQueue());
    queue.add(part.job, () -> line.add(part));
  }

  private void run(List<GatheredCall<I, R>> parts) {
    List<I> items = new ArrayList<>(parts.size());
    parts.forEach(part -> items.addAll(part.items));
    List<R> results = bulkCall.apply(items);
    int at = 0;
    for (GatheredCall<I, R> part : parts) {
      try {
        part.then.accept(results.subList(at, at + part.items.size()));
      } catch (RuntimeException | Error e) {
        part.job.fail(e);
      }
      at += part.items.size();
    }
  }

  private final class NodeQueue {
    private final Queue<GatheredCall<I, R>> waiting = new ArrayDeque<>();
    private int items;
    private long bytes;
    private int underWay;

    /** A thread has been asked for, and will take what is waiting by then. */
    private boolean called;

    synchronized void add(GatheredCall<I, R> part) {
      waiting.add(part);
      items += part.items.size();
      bytes += part.job.bytes;
      callIfDue();
    }

    private void callIfDue() {
      boolean full = items >= BATCH_ITEMS || bytes >= BATCH_BYTES;
      int allowed = full ? FULL_BATCHES_AT_ONCE : BATCHES_AT_ONCE;
      if (!called && underWay < allowed && !waiting.isEmpty()) {
        called = true;
        underWay++;
        lane.submit(this::runBatch);
      }
    }

    private List<? extends Runnable> runBatch() {
      try {
        return queue.run(take(), GatheredCall::job, Gatherer.this::run);
      } finally {
        ended();
      }
    }

    private synchronized List<GatheredCall<I, R>> take() {
      List<GatheredCall<I, R>> batch = new ArrayList<>(Math.min(waiting.size(), BATCH_ITEMS));
      int leastItemsLeft = items - BATCH_ITEMS;
      long leastBytesLeft = bytes - BATCH_BYTES;
      while (!waiting.isEmpty()
          && bytes > leastBytesLeft
          && items - waiting.element().items.size() >= leastItemsLeft) {
        GatheredCall<I, R> part = waiting.remove();
        items -= part.items.size();
        bytes -= part.job.bytes;
        batch.add(part);
      }
      called = false;
      callIfDue();
      return batch;
    }

    private synchronized void ended() {
      underWay--;
      callIfDue();
    }
  }
}
