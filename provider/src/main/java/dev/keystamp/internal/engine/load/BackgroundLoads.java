package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.concurrent.Deadline;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import javax.cache.CacheException;
import javax.cache.integration.CacheLoaderException;
import org.jspecify.annotations.Nullable;

/** One cache's loads that no caller waits for. Closing gives them a while, then interrupts them. */
final class BackgroundLoads {
  private static final int MAX_TASKS = 10_000;
  private static final Duration PARTING = Duration.ofSeconds(5);

  /** A load was turned away, or cut short. */
  static final class NotRun extends CacheException {
    private static final long serialVersionUID = 1L;

    NotRun(String message) {
      super(message);
    }
  }

  private final Executor executor;
  private final Set<FutureTask<?>> tasks = ConcurrentHashMap.newKeySet();

  /** The threads that run tasks, which must not wait for themselves if they close the cache. */
  private final Set<Thread> running = ConcurrentHashMap.newKeySet();

  private volatile boolean closed;

  BackgroundLoads(Executor executor) {
    this.executor = executor;
  }

  /** Starts the work. Whatever becomes of it, {@code whenDone} gets null or a failure, once. */
  void start(Runnable work, Consumer<@Nullable Exception> whenDone) {
    if (tasks.size() >= MAX_TASKS) {
      whenDone.accept(new NotRun("More than " + MAX_TASKS + " loads of one cache are waiting"));
      return;
    }
    FutureTask<?> task =
        new FutureTask<Boolean>(work, true) {
          @Override
          protected void done() {
            tasks.remove(this);
            whenDone.accept(failureOf(this));
          }
        };
    tasks.add(task);
    if (closed) {
      task.cancel(false);
      return;
    }
    executor.execute(
        () -> {
          running.add(Thread.currentThread());
          try {
            task.run();
          } finally {
            running.remove(Thread.currentThread());
          }
        });
  }

  private static @Nullable Exception failureOf(Future<?> done) {
    try {
      done.get();
      return null;
    } catch (CancellationException | InterruptedException e) {
      return new NotRun("The cache was closed before the load had ended");
    } catch (ExecutionException e) {
      return e.getCause() instanceof Exception cause
          ? cause
          : new CacheLoaderException(e.getCause());
    }
  }

  void close() {
    closed = true;
    boolean fromALoad = running.contains(Thread.currentThread());
    Deadline deadline = Deadline.after(fromALoad ? Duration.ZERO : PARTING);
    for (FutureTask<?> task : tasks) {
      if (!deadline.await(Deadline.completionOf(task))) {
        task.cancel(!fromALoad);
      }
    }
  }
}
