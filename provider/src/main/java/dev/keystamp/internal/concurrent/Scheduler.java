package dev.keystamp.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;

/** A manager's clock, timer and threads. A task that throws is logged, and harms no other. */
public interface Scheduler {
  /** A task that waits for its time. */
  @FunctionalInterface
  interface Scheduled {
    /** Keeps the task from starting, if it has not yet been handed to its lane. */
    void cancel();
  }

  MonotonicClock clock();

  /** Runs a task on another thread, as soon as its lane has room. */
  void execute(Lane lane, Runnable task);

  /** Hands a task to its lane after a delay. */
  Scheduled after(Duration delay, Lane lane, Runnable task);

  /** Makes a task that repeats from the time it is started. */
  default PeriodicTask every(Duration pause, Lane lane, Runnable task) {
    return new PeriodicTask(this, pause, lane, task);
  }

  default Executor executor(Lane lane) {
    return task -> execute(lane, task);
  }
}
