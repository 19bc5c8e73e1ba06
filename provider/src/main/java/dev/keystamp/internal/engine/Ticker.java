package dev.keystamp.internal.engine;

import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A periodic chore that costs nothing until something needs it. */
final class Ticker {
  private final Workers workers;
  private final Duration period;
  private final Runnable chore;
  private volatile @Nullable Future<?> task;
  private boolean closed;

  Ticker(Workers workers, Duration period, Runnable chore) {
    this.workers = workers;
    this.period = period;
    this.chore = chore;
  }

  void start() {
    if (task == null) {
      synchronized (this) {
        if (task == null && !closed) {
          task = workers.every(period, chore);
        }
      }
    }
  }

  synchronized void close() {
    closed = true;
    Future<?> running = task;
    if (running != null) {
      running.cancel(false);
    }
  }
}
