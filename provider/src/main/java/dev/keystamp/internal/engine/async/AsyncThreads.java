package dev.keystamp.internal.engine.async;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The threads of a manager's asynchronous calls. A lane bounds how many tasks of one kind run at
 * once. A thread leaves its lane before it completes a stage, so a callback that blocks keeps only
 * its own thread. The lanes' widths and the limit on callbacks together bound the pool.
 */
public final class AsyncThreads {
  private static final int PLAIN_WIDTH = 64;
  private static final int MAX_CALLBACKS = 1024;

  /** Work for a lane. */
  interface Task {
    /** Does the work without throwing, and returns what completes its stage. */
    Runnable run();
  }

  private final Executor pool;
  private final Semaphore callbacks = new Semaphore(MAX_CALLBACKS);

  /** For calls that wait only for Redis. */
  final Lane plain = new Lane(PLAIN_WIDTH);

  /** For failing stages, which must not wait for the calls that are stuck. */
  final Lane endings = new Lane(1);

  public AsyncThreads(Executor pool) {
    this.pool = pool;
  }

  Lane lane(int width) {
    return new Lane(width);
  }

  /** Runs tasks in order, so many at a time. Those who submit bound their number. */
  final class Lane {
    private final Queue<Task> waiting = new ArrayDeque<>();
    private int free;

    private Lane(int width) {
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
      Runnable completion = task.run();
      callbacks.acquireUninterruptibly();
      try {
        Task next = leave();
        if (next != null) {
          pool.execute(() -> work(next));
        }
        completion.run();
      } finally {
        callbacks.release();
      }
    }
  }
}
