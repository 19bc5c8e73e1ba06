package dev.keystamp.internal.concurrent;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A task that runs again and again, with a pause between the end of one run and the start of the
 * next. It costs nothing until it is started.
 */
public final class PeriodicTask {
  private final Scheduler scheduler;
  private final Duration pause;
  private final Lane lane;
  private final Runnable task;
  private volatile Scheduler.@Nullable Scheduled next;
  private volatile boolean closed;

  PeriodicTask(Scheduler scheduler, Duration pause, Lane lane, Runnable task) {
    this.scheduler = scheduler;
    this.pause = pause;
    this.lane = lane;
    this.task = task;
  }

  /** Begins the first pause. Later calls do nothing, and are cheap enough for every read. */
  public void start() {
    if (next == null) {
      synchronized (this) {
        if (next == null) {
          scheduleNext();
        }
      }
    }
  }

  private synchronized void scheduleNext() {
    if (!closed) {
      next = scheduler.after(pause, lane, this::run);
    }
  }

  private void run() {
    try {
      if (!closed) {
        task.run();
      }
    } finally {
      scheduleNext();
    }
  }

  /** Stops it for good. A run that has begun goes on. */
  public synchronized void close() {
    closed = true;
    Scheduler.Scheduled waiting = next;
    if (waiting != null) {
      waiting.cancel();
    }
  }
}
