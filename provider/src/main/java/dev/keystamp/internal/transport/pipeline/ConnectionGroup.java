package dev.keystamp.internal.transport.pipeline;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.Failures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue of requests and the few connections that serve it.
 *
 * <p>Whoever finds a line free takes the whole queue along. While a pipeline is young, new requests
 * wait for it to end, which is what makes batches large; once it is old, they take another line.
 * The caller at the head of the queue is the one who watches for either, and a background thread
 * stands in when that request is unattended. The monitor is never held during I/O.
 */
final class ConnectionGroup {
  private static final int MAX_WAITING = 65_536;
  private static final int MAX_PIPELINE_REQUESTS = 4096;
  private static final long MAX_PIPELINE_BYTES = 1024 * 1024;

  /** The age at which a pipeline on a fast link is taken to be stuck with something large. */
  private static final long OLD_NANOS = MILLISECONDS.toNanos(1);

  /** The round trip beyond which waiting for it costs more than smaller batches do. */
  private static final long FAR_NANOS = MICROSECONDS.toNanos(250);

  /** Well below the minutes after which firewalls silently forget a connection. */
  private static final long MAX_IDLE_NANOS = SECONDS.toNanos(60);

  /** A connection that has just answered is not checked, which saves a system call. */
  private static final long FRESH_NANOS = MICROSECONDS.toNanos(200);

  /** The average number of requests a pipeline from which sharing saves more than waiting costs. */
  private static final double CROWDED = 1.5;

  /** So many requests leave beside a young pipeline, which keeps Redis busy while callers wake. */
  private static final int SECOND_PIPELINE = 12;

  private static final long NO_GROWTH_NANOS = SECONDS.toNanos(1);

  /** A place for one connection. Its fields belong to the pipeline that has taken it. */
  static final class Line {
    volatile @Nullable Connection connection;
    long usedAt;
    long roundTrip = Long.MAX_VALUE;
    private boolean taken;
    private long takenAt;

    /** Tells whether it has a connection, after dropping one that is stale or outdated. */
    boolean usable(long now) {
      Connection current = connection;
      long idle = now - usedAt;
      if (current != null
          && !current.loginOutdated()
          && (idle < FRESH_NANOS || (idle < MAX_IDLE_NANOS && current.quiet()))) {
        return true;
      }
      disconnect();
      return false;
    }

    void disconnect() {
      Connection current = connection;
      connection = null;
      if (current != null) {
        current.close();
      }
    }
  }

  private final Node node;
  private final Line[] lines;
  private final Deque<Request<?, ?>> waiting = new ArrayDeque<>();
  private int busy;
  private long departedAt;
  private long growAfter;
  private long shortestTrip = FAR_NANOS;
  private double averageLoad = 1;

  ConnectionGroup(Node node, int count) {
    this.node = node;
    growAfter = node.clock.nanos();
    lines = new Line[count];
    Arrays.setAll(lines, i -> new Line());
  }

  /** Queues a request. Its holder then calls {@link #depart}. */
  void add(Request<?, ?> request) {
    synchronized (this) {
      if (waiting.size() < MAX_WAITING) {
        waiting.add(request);
        return;
      }
    }
    request.fail(
        Failures.unavailable(
            MAX_WAITING + " calls are already waiting for Redis at " + node.address));
  }

  /** Queues the request of the calling thread, and returns a pipeline if it is time for one. */
  synchronized @Nullable Pipeline join(Request<?, ?> request, long now) {
    add(request);
    if (waiting.size() == 1) {
      return takeTurn(request, now);
    }
    return due(now) ? depart(now) : null;
  }

  /** The same for a caller whose turn it is. It keeps the turn while it must watch the clock. */
  @SuppressWarnings("ReferenceEquality")
  synchronized @Nullable Pipeline takeTurn(Request<?, ?> request, long now) {
    boolean first = waiting.peek() == request;
    boolean due = due(now);
    request.turn = first && !due ? this : null;
    return first && due ? depart(now) : null;
  }

  /** How long the caller whose turn it is waits before it looks again. */
  synchronized long nanosUntilDue(long now) {
    return busy == 0 ? 0 : departedAt + spacing() - now;
  }

  /** Takes what is waiting onto a free line, however young the other pipelines are. */
  synchronized @Nullable Pipeline depart(long now) {
    Line line = waiting.isEmpty() ? null : freeLine(now);
    if (line == null) {
      return null;
    }
    List<Request<?, ?>> requests = new ArrayList<>(Math.min(waiting.size(), MAX_PIPELINE_REQUESTS));
    topUp(requests);
    averageLoad += (requests.size() - averageLoad) / 16;
    line.taken = true;
    line.takenAt = now;
    busy++;
    departedAt = now;
    if (!waiting.isEmpty() && busy < lines.length) {
      node.scheduler.after(Duration.ofNanos(OLD_NANOS), Lane.TIMER, this::passTurn);
    }
    return new Pipeline(node, this, line, requests);
  }

  /**
   * Moves waiting requests into a pipeline that has not been sent. One with a huge item travels
   * alone, since a server that finds it too large hangs up on all that follows.
   */
  synchronized void topUp(List<Request<?, ?>> requests) {
    long bytes = 0;
    for (Request<?, ?> request : requests) {
      bytes += room(request);
    }
    while (!waiting.isEmpty()
        && requests.size() < MAX_PIPELINE_REQUESTS
        && bytes < MAX_PIPELINE_BYTES
        && (requests.isEmpty() || waiting.element().heaviest <= Batch.MAX_BYTES)) {
      Request<?, ?> request = waiting.remove();
      requests.add(request);
      bytes += room(request);
    }
  }

  private static long room(Request<?, ?> request) {
    return request.heaviest > Batch.MAX_BYTES ? MAX_PIPELINE_BYTES : request.weight;
  }

  /** Tells whether a pipeline that left before this time is still under way. */
  synchronized boolean busySince(long time) {
    return Arrays.stream(lines).anyMatch(line -> line.taken && line.takenAt - time < 0);
  }

  /** Closes the connections of the pipelines that are under way, which then take them for lost. */
  synchronized void breakOff() {
    for (Line line : lines) {
      Connection connection = line.connection;
      if (line.taken && connection != null) {
        connection.close();
      }
    }
  }

  void release(Line line) {
    boolean queued;
    synchronized (this) {
      if (!node.inService()) {
        line.disconnect();
      }
      line.taken = false;
      busy--;
      // The estimate creeps upwards, so that it follows a link that has become slower.
      shortestTrip =
          Math.min(line.roundTrip, Math.min(shortestTrip + shortestTrip / 32, OLD_NANOS));
      queued = !waiting.isEmpty();
    }
    if (queued) {
      passTurn();
    }
  }

  /** Sees to it that somebody sends the head of the queue. */
  void passTurn() {
    Request<?, ?> head;
    Pipeline pipeline = null;
    synchronized (this) {
      for (head = waiting.peek(); head != null && head.done(); head = waiting.peek()) {
        waiting.remove();
      }
      if (head == null) {
        return;
      }
      if (head.attended) {
        head.turn = this;
      } else {
        pipeline = depart(node.clock.nanos());
        head = null;
      }
    }
    if (pipeline != null) {
      pipeline.runInBackground();
    } else if (head != null) {
      head.wake();
    }
  }

  /** Tells whether another line can serve the queue while this one cannot connect. */
  synchronized boolean othersConnected(Line line) {
    return Arrays.stream(lines).anyMatch(other -> !other.equals(line) && other.connection != null);
  }

  /** Makes do with the open connections for a while, as when Redis has reached its client limit. */
  synchronized void stopGrowing() {
    growAfter = node.clock.nanos() + NO_GROWTH_NANOS;
  }

  /** Closes the idle connections, and returns the requests that were waiting. */
  synchronized List<Request<?, ?>> evacuate() {
    for (Line line : lines) {
      if (!line.taken) {
        line.disconnect();
      }
    }
    List<Request<?, ?>> requests = new ArrayList<>(waiting);
    waiting.clear();
    return requests;
  }

  private boolean due(long now) {
    return busy == 0
        || now - departedAt >= spacing()
        || (busy == 1 && waiting.size() >= SECOND_PIPELINE);
  }

  /**
   * How old the latest pipeline must be before another leaves. Waiting pays only on a fast link
   * with enough callers to fill a batch. On a slow link the last lines spread over one round trip.
   */
  private long spacing() {
    boolean far = shortestTrip > FAR_NANOS;
    if (busy < lines.length / 2 && (far || averageLoad < CROWDED)) {
      return 0;
    }
    return far ? shortestTrip / lines.length : OLD_NANOS;
  }

  private @Nullable Line freeLine(long now) {
    Line unconnected = null;
    for (Line line : lines) {
      if (!line.taken) {
        if (line.connection != null) {
          return line;
        }
        unconnected = line;
      }
    }
    return busy == 0 || now - growAfter >= 0 ? unconnected : null;
  }
}
