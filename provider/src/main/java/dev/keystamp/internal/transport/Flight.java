package dev.keystamp.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline on one lane: sent, read and handed out by one thread at a time. Whatever happens, it
 * ends by freeing the lane and by finishing, failing or returning to the router each of its
 * tickets.
 */
final class Flight {
  private final Node node;
  private final Lanes lanes;
  private final Lanes.Lane lane;
  private final List<Ticket<?, ?>> tickets;
  private long deadline;
  private List<Batch<?, ?>> batches = List.of();
  private boolean sent;
  private long sentAt;
  private Replication.@Nullable Wait replicaWait;

  Flight(Node node, Lanes lanes, Lanes.Lane lane, List<Ticket<?, ?>> tickets) {
    this.node = node;
    this.lanes = lanes;
    this.lane = lane;
    this.tickets = tickets;
  }

  /**
   * Sends all the flights on the caller's thread before it reads any. If one keeps the thread
   * waiting, the others move to the background, so a frozen node holds up nothing but its own.
   */
  static void flyTogether(List<Flight> flights, long deadline) {
    Deque<Flight> mine = new ArrayDeque<>(flights);
    Runnable shed =
        () -> {
          for (Flight other = mine.poll(); other != null; other = mine.poll()) {
            other.flyInBackground();
          }
        };
    try {
      for (Flight flight = mine.poll(); flight != null; flight = mine.poll()) {
        Runnable onStall = mine.isEmpty() ? null : shed;
        if (flight.sent) {
          flight.receive(onStall);
        } else if (flight.board(deadline) && flight.send(onStall)) {
          mine.add(flight);
        }
      }
    } finally {
      shed.run();
    }
  }

  /** Flies on the caller's thread if it can, and returns by the caller's deadline. */
  void fly(long callerDeadline) {
    if (board(callerDeadline) && send(null)) {
      receive(null);
    }
  }

  void flyInBackground() {
    node.background.execute(
        () -> {
          if (sent || (connect() && send(null))) {
            receive(null);
          }
        });
  }

  /**
   * A caller flies only on an open connection, and only with nearly a whole time-out left, because
   * its deadline becomes that of everybody on board.
   */
  private boolean board(long callerDeadline) {
    long now = System.nanoTime();
    if (callerDeadline - now < node.timeout - node.timeout / 10 || !lane.usable(now)) {
      flyInBackground();
      return false;
    }
    deadline = callerDeadline;
    return true;
  }

  private boolean connect() {
    try {
      if (!lane.usable(System.nanoTime())) {
        lane.connection = node.connect();
      }
      deadline = System.nanoTime() + node.timeout;
      return true;
    } catch (RedisAccessException e) {
      if (!(e instanceof RedisUnavailableException)) {
        tickets.forEach(ticket -> ticket.fail(e));
      } else if (!lanes.othersConnected(lane)) {
        node.trip(e);
      } else {
        lanes.stopGrowing();
      }
      land();
      return false;
    } catch (RuntimeException | Error e) {
      abort(e);
      throw e;
    }
  }

  private boolean send(@Nullable Runnable onStall) {
    Connection connection = requireNonNull(lane.connection);
    try {
      sentAt = System.nanoTime();
      batches = Batch.merge(tickets, sentAt);
      connection.finishBy(deadline);
      connection.wire.onStall(onStall);
      boolean writes = false;
      for (Batch<?, ?> batch : batches) {
        batch.write(connection);
        writes |= !batch.repeatable();
      }
      if (writes) {
        replicaWait = node.replication.request(connection, deadline - sentAt);
      }
      connection.flush();
      sent = true;
    } catch (IOException e) {
      lose(e);
      land();
    } catch (RuntimeException | Error e) {
      abort(e);
      throw e;
    }
    return sent;
  }

  private void receive(@Nullable Runnable onStall) {
    Connection connection = requireNonNull(lane.connection);
    try {
      connection.wire.onStall(onStall);
      readReplies(connection);
      for (Batch<?, ?> batch : batches) {
        batch.deliver(node.address);
      }
    } catch (IOException e) {
      lose(e);
    } catch (RuntimeException | Error e) {
      abort(e);
      throw e;
    }
    land();
  }

  private void readReplies(Connection connection) throws IOException {
    boolean serving = false;
    boolean spoilt = false;
    for (Batch<?, ?> batch : batches) {
      ErrorReply error = batch.read(connection);
      ErrorReply.Meaning meaning = error == null ? null : error.meaning();
      serving |= meaning != ErrorReply.Meaning.NODE_NOT_READY;
      // A new connection brings new credentials, and looks up the master's name again.
      spoilt |= meaning == ErrorReply.Meaning.DENIED || meaning == ErrorReply.Meaning.DEMOTED;
    }
    if (replicaWait != null) {
      RedisAccessException unconfirmed = replicaWait.conclude(connection.read());
      if (unconfirmed != null) {
        spoilt = true;
        batches.stream().filter(Batch::succeeded).forEach(batch -> batch.fail(unconfirmed));
        batches = batches.stream().filter(batch -> !batch.succeeded()).toList();
      }
    }
    lane.usedAt = System.nanoTime();
    if (serving) {
      node.servedAt = lane.usedAt;
      lane.roundTrip = lane.usedAt - sentAt;
    }
    if (spoilt) {
      lane.disconnect();
    }
  }

  /** The connection broke: reads go again, but a write without a reply may have been applied. */
  private void lose(IOException cause) {
    lane.disconnect();
    RedisAccessException failure = Failures.unreachable(node.address, cause);
    long now = System.nanoTime();
    if (now - deadline >= 0) {
      node.tripIfSilent(failure, sentAt, now);
    }
    for (Batch<?, ?> batch : batches) {
      if (batch.answered() && (replicaWait == null || !batch.succeeded())) {
        batch.deliver(node.address);
      } else if (!batch.repeatable()) {
        batch.fail(failure);
      }
    }
    for (Ticket<?, ?> ticket : tickets) {
      ticket.delay = Failures.reason(cause);
    }
  }

  private void abort(Throwable cause) {
    try {
      lane.disconnect();
      RedisAccessException failure =
          new RedisUnavailableException(
              "The exchange with Redis at " + node.address + " broke off", cause, true);
      tickets.forEach(ticket -> ticket.fail(failure));
    } finally {
      lanes.release(lane);
    }
  }

  /** Callers are woken before the lane is freed, so that their next calls share the next flight. */
  private void land() {
    boolean unfinished = false;
    for (Ticket<?, ?> ticket : tickets) {
      if (ticket.settled() == ticket.items.size()) {
        ticket.finish();
      } else {
        unfinished = true;
      }
    }
    lanes.release(lane);
    if (unfinished) {
      for (Ticket<?, ?> ticket : tickets) {
        if (!ticket.done()) {
          node.owner.resume(ticket, node);
        }
      }
    }
  }
}
