package dev.keystamp.internal.transport;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue of tickets and the few connections that serve it.
 *
 * <p>Whoever finds a lane free takes the whole queue along. While a flight is young, new tickets
 * wait for it to land, which is what makes batches large; once it is old, they take another lane.
 * The caller at the head of the queue is the one who watches for either, and a background thread
 * stands in when that ticket is unattended. The monitor is never held during I/O.
 */
final class Lanes {
  static final int MAX_WAITING = 65_536;
  private static final int MAX_FLIGHT_TICKETS = 1024;
  private static final long MAX_FLIGHT_BYTES = 1024 * 1024;

  /** The age at which a flight on a fast link is taken to be stuck with something large. */
  private static final long OLD_NANOS = MILLISECONDS.toNanos(1);

  /** The round trip beyond which waiting for it costs more than smaller batches do. */
  private static final long FAR_NANOS = MICROSECONDS.toNanos(250);

  /** Well below the minutes after which firewalls silently forget a connection. */
  private static final long MAX_IDLE_NANOS = SECONDS.toNanos(60);

  /** A connection that has just answered is not checked, which saves a system call. */
  private static final long FRESH_NANOS = MICROSECONDS.toNanos(200);

  /** The average number of tickets a flight from which sharing saves more than waiting costs. */
  private static final double CROWDED = 1.5;

  /** So many tickets leave beside a young flight, which keeps Redis busy while callers wake. */
  private static final int SECOND_FLIGHT = 12;

  private static final long NO_GROWTH_NANOS = SECONDS.toNanos(1);

  /** A place for one connection. Its fields belong to the flight that has taken it. */
  static final class Lane {
    volatile @Nullable Connection connection;
    long usedAt = System.nanoTime();
    long roundTrip = Long.MAX_VALUE;
    private boolean taken;

    /** Tells whether it has a connection, after dropping one that went stale while idle. */
    boolean usable(long now) {
      Connection current = connection;
      long idle = now - usedAt;
      if (current != null
          && (idle < FRESH_NANOS || (idle < MAX_IDLE_NANOS && current.wire.quiet()))) {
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
  private final Lane[] lanes;
  private final Deque<Ticket<?, ?>> waiting = new ArrayDeque<>();
  private int flying;
  private long departedAt;
  private long growAfter = System.nanoTime();
  private long shortestTrip = FAR_NANOS;
  private double averageLoad = 1;

  Lanes(Node node, int count) {
    this.node = node;
    lanes = new Lane[count];
    Arrays.setAll(lanes, i -> new Lane());
  }

  /** Queues a ticket. Its holder then calls {@link #depart}. */
  synchronized void add(Ticket<?, ?> ticket) {
    if (waiting.size() < MAX_WAITING) {
      waiting.add(ticket);
    } else {
      ticket.fail(
          Failures.outage(MAX_WAITING + " calls are already waiting for Redis at " + node.address));
    }
  }

  /** Queues the ticket of the calling thread, and returns a flight if it is time for one. */
  synchronized @Nullable Flight join(Ticket<?, ?> ticket, long now) {
    add(ticket);
    if (waiting.size() == 1) {
      return takeTurn(ticket, now);
    }
    return due(now) ? depart(now) : null;
  }

  /** The same for a caller whose turn it is. It keeps the turn while it must watch the clock. */
  @SuppressWarnings("ReferenceEquality")
  synchronized @Nullable Flight takeTurn(Ticket<?, ?> ticket, long now) {
    boolean first = waiting.peek() == ticket;
    boolean due = due(now);
    ticket.turn = first && !due ? this : null;
    return first && due ? depart(now) : null;
  }

  /** How long the caller whose turn it is waits before it looks again. */
  synchronized long nanosUntilDue(long now) {
    return flying == 0 ? 0 : departedAt + spacing() - now;
  }

  /** Takes what is waiting onto a free lane, however young the other flights are. */
  synchronized @Nullable Flight depart(long now) {
    Lane lane = waiting.isEmpty() ? null : freeLane(now);
    if (lane == null) {
      return null;
    }
    List<Ticket<?, ?>> tickets = new ArrayList<>(Math.min(waiting.size(), MAX_FLIGHT_TICKETS));
    long bytes = 0;
    while (!waiting.isEmpty() && tickets.size() < MAX_FLIGHT_TICKETS && bytes < MAX_FLIGHT_BYTES) {
      Ticket<?, ?> ticket = waiting.remove();
      tickets.add(ticket);
      bytes += ticket.weight;
    }
    averageLoad += (tickets.size() - averageLoad) / 16;
    lane.taken = true;
    flying++;
    departedAt = now;
    if (!waiting.isEmpty() && flying < lanes.length) {
      node.background.schedule(this::passTurn, OLD_NANOS);
    }
    return new Flight(node, this, lane, tickets);
  }

  void release(Lane lane) {
    boolean queued;
    synchronized (this) {
      if (!node.inService()) {
        lane.disconnect();
      }
      lane.taken = false;
      flying--;
      // The estimate creeps upwards, so that it follows a link that has become slower.
      shortestTrip =
          Math.min(lane.roundTrip, Math.min(shortestTrip + shortestTrip / 32, OLD_NANOS));
      queued = !waiting.isEmpty();
    }
    if (queued) {
      passTurn();
    }
  }

  /** Sees to it that somebody sends the head of the queue. */
  void passTurn() {
    Ticket<?, ?> head;
    Flight flight = null;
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
        flight = depart(System.nanoTime());
        head = null;
      }
    }
    if (flight != null) {
      flight.flyInBackground();
    } else if (head != null) {
      head.wake();
    }
  }

  /** Tells whether another lane can serve the queue while this one cannot connect. */
  synchronized boolean othersConnected(Lane lane) {
    return Arrays.stream(lanes).anyMatch(other -> !other.equals(lane) && other.connection != null);
  }

  /** Makes do with the open connections for a while, as when Redis has reached its client limit. */
  synchronized void stopGrowing() {
    growAfter = System.nanoTime() + NO_GROWTH_NANOS;
  }

  /** Closes the idle connections, and returns the tickets that were waiting. */
  synchronized List<Ticket<?, ?>> evacuate() {
    for (Lane lane : lanes) {
      if (!lane.taken) {
        lane.disconnect();
      }
    }
    List<Ticket<?, ?>> tickets = new ArrayList<>(waiting);
    waiting.clear();
    return tickets;
  }

  private boolean due(long now) {
    return flying == 0
        || now - departedAt >= spacing()
        || (flying == 1 && waiting.size() >= SECOND_FLIGHT);
  }

  /**
   * How old the latest flight must be before another leaves. Waiting pays only on a fast link with
   * enough callers to fill a batch. On a slow link the last lanes spread over one round trip.
   */
  private long spacing() {
    boolean far = shortestTrip > FAR_NANOS;
    if (flying < lanes.length / 2 && (far || averageLoad < CROWDED)) {
      return 0;
    }
    return far ? shortestTrip / lanes.length : OLD_NANOS;
  }

  private @Nullable Lane freeLane(long now) {
    Lane unconnected = null;
    for (Lane lane : lanes) {
      if (!lane.taken) {
        if (lane.connection != null) {
          return lane;
        }
        unconnected = lane;
      }
    }
    return flying == 0 || now - growAfter >= 0 ? unconnected : null;
  }
}
