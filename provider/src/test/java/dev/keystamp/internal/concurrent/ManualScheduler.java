package dev.keystamp.internal.concurrent;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** A clock that stands still until a test moves it, and tasks that run on the test's own thread. */
public final class ManualScheduler implements Scheduler, MonotonicClock {
  private record Entry(long due, long order, Runnable task) {}

  private final Queue<Entry> entries =
      new PriorityQueue<>(Comparator.comparingLong(Entry::due).thenComparingLong(Entry::order));
  private volatile long now;
  private long submitted;

  @Override
  public MonotonicClock clock() {
    return this;
  }

  @Override
  public long nanos() {
    return now;
  }

  @Override
  public void execute(Lane lane, Runnable task) {
    after(Duration.ZERO, lane, task);
  }

  @Override
  public synchronized Scheduled after(Duration delay, Lane lane, Runnable task) {
    Entry entry = new Entry(now + delay.toNanos(), submitted++, task);
    entries.add(entry);
    return () -> cancel(entry);
  }

  private synchronized void cancel(Entry entry) {
    entries.remove(entry);
  }

  /** Runs the tasks that are due, and those that they start. */
  public void runDue() {
    advance(Duration.ZERO);
  }

  /** Moves the clock, and runs each task on the way at its own time. */
  public void advance(Duration time) {
    long end = now + time.toNanos();
    for (Runnable task = nextUntil(end); task != null; task = nextUntil(end)) {
      task.run();
    }
  }

  /** Moves the clock and runs nothing, as in a pause of the JVM. */
  public synchronized void skip(Duration time) {
    now += time.toNanos();
  }

  /** How many tasks wait, due or not. */
  public synchronized int waiting() {
    return entries.size();
  }

  private synchronized Runnable nextUntil(long end) {
    Entry first = entries.peek();
    boolean due = first != null && first.due <= end;
    now = Math.max(now, due ? first.due : end);
    return due ? entries.remove().task : null;
  }
}
