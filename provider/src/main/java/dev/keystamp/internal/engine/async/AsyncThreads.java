package dev.keystamp.internal.engine.async;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The threads and the memory of a manager's asynchronous calls. A lane bounds how many tasks of one
 * kind run at once. A thread leaves its lane before it completes a stage, so a callback that blocks
 * keeps only its own thread. The lanes' widths and the limit on callbacks together bound the pool.
 */
public final class AsyncThreads {
  private static final int SHARED_WIDTH = 64;
  private static final int MAX_CALLBACKS = 1024;

  /** Work for a lane. */
  interface Task {
    /** Does the work without throwing, and returns what completes its stages. */
    List<? extends Runnable> run();
  }

  private final Executor pool;
  private final Semaphore callbacks = new Semaphore(MAX_CALLBACKS);

  /** For reads, which wait only for Redis. */
  final CallLane reads = new CallLane(SHARED_WIDTH);

  /** For batches of writes, which also wait for near caches. */
  final CallLane writeBatches = new CallLane(SHARED_WIDTH);

  /** For failing stages, which must not wait for the calls that are stuck. */
  final CallLane endings = new CallLane(1);

  /** For the calls that bring values. */
  final ByteBudget values;

  /** For the others, so that a flood of values refuses no read and no invalidation. */
  final ByteBudget keys;

  /** Takes the bytes that each of the two budgets allows. */
  public AsyncThreads(Executor pool, long maxBytes) {
    this.pool = pool;
    this.values = new ByteBudget(maxBytes);
    this.keys = new ByteBudget(maxBytes);
  }

  CallLane lane(int width) {
    return new CallLane(width);
  }

  /** Runs tasks in order, so many at a time. Those who submit bound their number. */
  final class CallLane {
    private final Queue<Task> waiting = new ArrayDeque<>();
    private int free;

    private CallLane(int width) {
      free = width;
    }

    void submit(Task task) {
      if (enter(task)) {
        pool.execute(() -> work(task));
      }
    }

    private synchronized boolean enter(Task task) {
      if (free == 0) {
        waiting.add(task);
        return false;
      }
      free--;
      return true;
    }

    private synchronized @Nullable Task leave() {
      Task next = waiting.poll();
      if (next == null) {
        free++;
      }
      return next;
    }

    private void work(Task task) {
      Completions completions = new Completions(task.run(), pool, callbacks);
      callbacks.acquireUninterruptibly();
      try {
        Task next = leave();
        if (next != null) {
          pool.execute(() -> work(next));
        }
        completions.run();
      } finally {
        callbacks.release();
      }
    }
  }
}
