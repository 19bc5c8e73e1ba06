package dev.keystamp.internal.transport.pipeline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.transport.connection.Failures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * Ends the submitted requests whose time has run out. All have the same time-out, so they fall due
 * in the order in which they came, and one timer for the oldest is enough.
 */
final class Deadlines {
  /** The timer also looks this often, so that finished requests do not keep their values alive. */
  private static final long SWEEP_NANOS = MILLISECONDS.toNanos(100);

  private final Scheduler scheduler;
  private final Consumer<Request<?, ?>> expire;
  private final Deque<Request<?, ?>> watched = new ArrayDeque<>();
  private boolean timing;

  Deadlines(Scheduler scheduler, Consumer<Request<?, ?>> expire) {
    this.scheduler = scheduler;
    this.expire = expire;
  }

  synchronized void watch(Request<?, ?> request) {
    while (!watched.isEmpty() && watched.element().done()) {
      watched.remove();
    }
    watched.add(request);
    if (!timing) {
      setTimer();
    }
  }

  void close() {
    List<Request<?, ?>> left;
    synchronized (this) {
      left = List.copyOf(watched);
      watched.clear();
    }
    RedisAccessException closed = Failures.closed();
    left.forEach(request -> request.fail(closed));
  }

  private void sweep() {
    List<Request<?, ?>> overdue = new ArrayList<>();
    synchronized (this) {
      long now = scheduler.clock().nanos();
      watched.removeIf(Request::done);
      while (!watched.isEmpty() && watched.element().lapsed(now)) {
        overdue.add(watched.remove());
      }
      setTimer();
    }
    overdue.forEach(expire);
  }

  private void setTimer() {
    timing = !watched.isEmpty();
    if (timing) {
      long nanos = Math.min(watched.element().deadline - scheduler.clock().nanos(), SWEEP_NANOS);
      scheduler.after(Duration.ofNanos(nanos), Lane.CONNECTIONS, this::sweep);
    }
  }
}
