package dev.keystamp.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A periodic chore that costs nothing until something needs it. */
public final class Ticker {
  private final Workers workers;
  private final Duration period;
  private final Runnable chore;
  private volatile @Nullable Future<?> task;
  private boolean closed;

  public Ticker(Workers workers, Duration period, Runnable chore) {
    this.workers = workers;
    this.period = period;
    this.chore = chore;
  }

  public void start() {
    if (task == null) {
      synchronized (this) {
        if (task == null && !closed) {
          task = workers.every(period, chore);
        }
      }
    }
  }

  public synchronized void close() {
    closed = true;
    Future<?> running = task;
    if (running != null) {
      running.cancel(false);
    }
  }
}
