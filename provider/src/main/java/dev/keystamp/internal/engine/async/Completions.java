package dev.keystamp.internal.engine.async;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Completes the stages of one batch, which runs their callbacks. One thread alone could deadlock:
 *
 * <ol>
 *   <li>It completes the first stage, and runs its callback.
 *   <li>The callback waits for the second stage.
 *   <li>Only this thread would complete that one.
 * </ol>
 *
 * <p>So while stages are left, a helper is on its way before any callback runs. Callbacks are
 * mostly short, and then that one helper finds nothing to do.
 */
final class Completions {
  private final List<? extends Runnable> stages;
  private final Executor pool;
  private final Semaphore threads;
  private final AtomicInteger next = new AtomicInteger();
  private final AtomicBoolean helperCalled = new AtomicBoolean();

  /** Takes the permits that bound the helpers. */
  Completions(List<? extends Runnable> stages, Executor pool, Semaphore threads) {
    this.stages = stages;
    this.pool = pool;
    this.threads = threads;
  }

  void run() {
    for (int i = next.getAndIncrement(); i < stages.size(); i = next.getAndIncrement()) {
      if (i + 1 < stages.size() && !helperCalled.get() && !helperCalled.getAndSet(true)) {
        pool.execute(this::help);
      }
      stages.get(i).run();
      // An interrupt that a callback left behind was not meant for the next.
      Thread.interrupted();
    }
  }

  private void help() {
    threads.acquireUninterruptibly();
    try {
      helperCalled.set(false);
      run();
    } finally {
      threads.release();
    }
  }
}
