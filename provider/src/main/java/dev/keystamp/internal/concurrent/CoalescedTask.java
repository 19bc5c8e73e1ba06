package dev.keystamp.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** A task that runs a while after it is asked for. Requests that come meanwhile share that run. */
public final class CoalescedTask {
  private final Scheduler scheduler;
  private final Duration delay;
  private final Lane lane;
  private final Runnable task;
  private final AtomicBoolean requested = new AtomicBoolean();

  public CoalescedTask(Scheduler scheduler, Duration delay, Lane lane, Runnable task) {
    this.scheduler = scheduler;
    this.delay = delay;
    this.lane = lane;
    this.task = task;
  }

  /** Makes sure that a run begins after this call. It is cheap enough for every read. */
  public void request() {
    if (!requested.get() && requested.compareAndSet(false, true)) {
      scheduler.after(delay, lane, this::run);
    }
  }

  private void run() {
    requested.set(false);
    task.run();
  }
}
