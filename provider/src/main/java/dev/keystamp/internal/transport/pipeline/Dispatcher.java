package dev.keystamp.internal.transport.pipeline;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.connection.Failures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The callers' side of the transport: makes requests, sends them when it can, and waits. */
public final class Dispatcher {
  private static final int BULKY_ITEMS = 64;
  private static final long BULKY_BYTES = 32 * 1024;

  /** Deadlines fall this share of the time-out early, which leaves time to wake up and return. */
  private static final int MARGIN_DIVISOR = 50;

  private final Router router;
  private final MonotonicClock clock;

  private final ParkingTimer parking;
  private final long allowance;

  public Dispatcher(Router router, Scheduler scheduler, Duration timeout) {
    this.router = router;
    clock = scheduler.clock();
    parking = new ParkingTimer(scheduler);
    allowance = timeout.toNanos() - timeout.toNanos() / MARGIN_DIVISOR;
  }

  /** How long a caller waits. */
  public long allowance() {
    return allowance;
  }

  /** See {@link Transport#call}. */
  public <Q, R> R call(Batcher<Q, R> batcher, Q item) {
    long now = clock.nanos();
    Request<Q, R> request = new Request<>(batcher, List.of(item), now + allowance);
    request.bulky = request.weight > BULKY_BYTES;
    runOne(request, now);
    RedisAccessException failure = request.failureOf(0, request.settled());
    if (failure != null) {
      throw Failures.copy(failure);
    }
    return request.resultOf(0);
  }

  /** See {@link Transport#run}. */
  public void run(List<? extends Call<?, ?>> calls) {
    long now = clock.nanos();
    List<CallGroup<?, ?>> groups = group(calls, now);
    if (groups.size() == 1) {
      runOne(groups.get(0).request, now);
    } else {
      Pipeline.runTogether(depart(groups, now), now + allowance);
      groups.forEach(group -> await(group.request));
    }
    groups.forEach(CallGroup::report);
  }

  /** Comes before the scheduler is closed. */
  public void close() {
    parking.close();
  }

  private List<CallGroup<?, ?>> group(List<? extends Call<?, ?>> calls, long now) {
    List<CallGroup<?, ?>> groups = CallGroup.byBatcher(calls, now + allowance);
    long weight = 0;
    for (CallGroup<?, ?> group : groups) {
      weight += group.request.weight;
    }
    for (CallGroup<?, ?> group : groups) {
      group.request.bulky = calls.size() > BULKY_ITEMS || weight > BULKY_BYTES;
    }
    return groups;
  }

  private void runOne(Request<?, ?> request, long now) {
    request.attended = true;
    ConnectionGroup connections = router.route(request, now);
    Pipeline pipeline = connections == null ? null : connections.join(request, now);
    if (pipeline != null) {
      pipeline.run(request.deadline);
    }
    await(request);
  }

  /** Queues all the requests before any leaves, so that those for one node share a pipeline. */
  private List<Pipeline> depart(List<CallGroup<?, ?>> groups, long now) {
    Set<ConnectionGroup> joined = new LinkedHashSet<>();
    for (CallGroup<?, ?> group : groups) {
      ConnectionGroup connections = router.route(group.request, now);
      if (connections != null) {
        connections.add(group.request);
        joined.add(connections);
      }
    }
    List<Pipeline> pipelines = new ArrayList<>();
    for (ConnectionGroup connections : joined) {
      Pipeline pipeline = connections.depart(now);
      if (pipeline != null) {
        pipelines.add(pipeline);
      }
    }
    return pipelines;
  }

  /**
   * Sleeps until the request is finished, it is the caller's turn to send, or its time runs out.
   */
  private void await(Request<?, ?> request) {
    boolean interrupted = false;
    while (!request.done()) {
      long now = clock.nanos();
      long nanos = request.deadline - now;
      if (nanos <= 0) {
        router.expire(request, now);
        break;
      }
      ConnectionGroup turn = request.turn;
      if (turn != null) {
        Pipeline pipeline = turn.takeTurn(request, now);
        if (pipeline != null) {
          pipeline.run(request.deadline);
          continue;
        }
      }
      request.sleeper = Thread.currentThread();
      turn = request.turn;
      if (!request.done()) {
        parking.park(turn == null ? nanos : Math.min(nanos, turn.nanosUntilDue(now)));
        interrupted |= Thread.interrupted();
      }
      request.sleeper = null;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
