package dev.keystamp.internal.transport.pipeline;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.ErrorReply;
import dev.keystamp.internal.transport.connection.Failures;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline on one line: sent, read and handed out by one thread at a time. Whatever happens, it
 * ends by freeing the line and by finishing, failing or returning to the router each of its
 * requests.
 */
final class Pipeline {
  /** A connection that lacks a permission is replaced, but not for every call. */
  private static final long DENIED_NANOS = SECONDS.toNanos(1);

  private final Node node;
  private final ConnectionGroup group;
  private final ConnectionGroup.Line line;
  private final List<Request<?, ?>> requests;
  private long deadline;
  private @Nullable ServerIdentity server;
  private List<Batch<?, ?>> batches = List.of();
  private boolean sent;
  private long sentAt;
  private Replication.@Nullable ReplicaWait replicaWait;

  Pipeline(
      Node node, ConnectionGroup group, ConnectionGroup.Line line, List<Request<?, ?>> requests) {
    this.node = node;
    this.group = group;
    this.line = line;
    this.requests = requests;
  }

  /**
   * Sends all the pipelines on the caller's thread before it reads any. If one keeps the thread
   * waiting, the others move to the background, so a frozen node holds up nothing but its own.
   */
  static void runTogether(List<Pipeline> pipelines, long deadline) {
    Deque<Pipeline> mine = new ArrayDeque<>(pipelines);
    Runnable shed =
        () -> {
          for (Pipeline other = mine.poll(); other != null; other = mine.poll()) {
            other.runInBackground();
          }
        };
    try {
      for (Pipeline pipeline = mine.poll(); pipeline != null; pipeline = mine.poll()) {
        Runnable onStall = mine.isEmpty() ? null : shed;
        if (pipeline.sent) {
          pipeline.receive(onStall);
        } else if (pipeline.prepare(deadline) && pipeline.send(onStall)) {
          mine.add(pipeline);
        }
      }
    } finally {
      shed.run();
    }
  }

  /** Runs on the caller's thread if it can, and returns by the caller's deadline. */
  void run(long callerDeadline) {
    if (prepare(callerDeadline) && send(null)) {
      receive(null);
    }
  }

  void runInBackground() {
    node.scheduler.execute(
        Lane.CONNECTIONS,
        () -> {
          if (sent || (connect() && send(null))) {
            receive(null);
          }
        });
  }

  /**
   * A caller sends only on an open connection to a known server, and only with nearly a whole
   * time-out left, because its deadline becomes that of every request in the pipeline.
   */
  private boolean prepare(long callerDeadline) {
    long now = node.clock.nanos();
    if (callerDeadline - now < node.timeout - node.timeout / 10 || !ready(now)) {
      runInBackground();
      return false;
    }
    deadline = callerDeadline;
    return true;
  }

  private boolean ready(long now) {
    server = line.usable(now) ? node.vouchFor(requireNonNull(line.connection), now) : null;
    return server != null;
  }

  /** What has queued while a thread was found for the pipeline leaves with it. */
  private boolean connect() {
    try {
      if (!ready(node.clock.nanos())) {
        Connection connection = node.confirmOrReplace(line.connection, node.timeout);
        line.connection = connection;
        line.usedAt = node.clock.nanos();
        server = node.known.sharedBy(connection);
      }
      if (server == null) {
        // Another connection has meanwhile had a later and different answer.
        line.disconnect();
        conclude();
        return false;
      }
      group.topUp(requests);
      deadline = node.clock.nanos() + node.timeout;
      return true;
    } catch (RedisAccessException e) {
      line.disconnect();
      if (e.getCause() instanceof Connection.BusyException busy) {
        requests.forEach(request -> request.delay = busy.getMessage());
      } else if (group.othersConnected(line)) {
        group.stopGrowing();
      } else if (e instanceof RedisUnavailableException) {
        node.trip(e);
      } else {
        requests.forEach(request -> request.fail(e));
      }
      conclude();
      return false;
    } catch (RuntimeException | Error e) {
      abort(e);
      throw e;
    }
  }

  private boolean send(@Nullable Runnable onStall) {
    Connection connection = requireNonNull(line.connection);
    try {
      sentAt = node.clock.nanos();
      batches = Batch.merge(requests, requireNonNull(server), sentAt);
      withholdPausable();
      connection.finishBy(deadline);
      connection.onStall(onStall);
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
      conclude();
    } catch (RuntimeException | Error e) {
      abort(e);
      throw e;
    }
    return sent;
  }

  private void withholdPausable() {
    RedisAccessException paused = node.pauseFailure();
    if (paused != null) {
      batches.stream().filter(Batch::pausable).forEach(batch -> batch.withhold(paused));
      batches.removeIf(Batch::pausable);
    }
  }

  private void receive(@Nullable Runnable onStall) {
    Connection connection = requireNonNull(line.connection);
    try {
      connection.onStall(onStall);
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
    conclude();
  }

  private void readReplies(Connection connection) throws IOException {
    boolean serving = false;
    boolean spoilt = false;
    for (Batch<?, ?> batch : batches) {
      ErrorReply error = batch.read(connection);
      serving |= error == null || error.meaning() != ErrorReply.Meaning.NODE_NOT_READY;
      if (error != null) {
        spoilt |= heed(error, connection);
      } else if (!batch.repeatable()) {
        node.acceptedWrite(sentAt);
      }
    }
    if (replicaWait != null) {
      RedisAccessException unconfirmed = replicaWait.conclude(connection.read());
      if (unconfirmed != null) {
        spoilt = true;
        batches.stream().filter(Batch::succeeded).forEach(batch -> batch.fail(unconfirmed));
        batches = batches.stream().filter(batch -> !batch.succeeded()).toList();
      }
    }
    line.usedAt = node.clock.nanos();
    if (serving) {
      node.servedAt = line.usedAt;
      line.roundTrip = line.usedAt - sentAt;
    }
    if (spoilt) {
      line.disconnect();
    }
  }

  /** Passes on what an error says about the node, and tells whether the connection must go. */
  private boolean heed(ErrorReply error, Connection connection) {
    switch (error.meaning()) {
      case WRITES_OFF -> node.refusedWrite(error.toFailure(node.address), sentAt);
      case DEMOTED -> node.known.doubt();
      default -> {}
    }
    // A new connection brings new credentials, and looks up the master's name again.
    return switch (error.meaning()) {
      case DEMOTED, TOO_LARGE -> true;
      case DENIED ->
          error.text().startsWith("NOAUTH")
              || sentAt - connection.identity().readAt() > DENIED_NANOS;
      default -> false;
    };
  }

  /** The connection broke: reads go again, but a write without a reply may have been applied. */
  private void lose(IOException cause) {
    line.disconnect();
    RedisAccessException failure = Failures.unreachable(node.address, cause);
    long now = node.clock.nanos();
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
    for (Request<?, ?> request : requests) {
      request.delay = Failures.reason(cause);
    }
  }

  private void abort(Throwable cause) {
    try {
      line.disconnect();
      RedisAccessException failure =
          new RedisUnavailableException(
              "The exchange with Redis at " + node.address + " broke off", cause, false);
      requests.forEach(request -> request.fail(failure));
    } finally {
      group.release(line);
    }
  }

  /**
   * Callers are woken before the line is freed, so that their next calls share the next pipeline.
   */
  private void conclude() {
    boolean unfinished = false;
    for (Request<?, ?> request : requests) {
      if (request.settled() == request.items.size()) {
        request.finish();
      } else {
        unfinished = true;
      }
    }
    group.release(line);
    if (unfinished) {
      for (Request<?, ?> request : requests) {
        if (!request.done()) {
          node.owner.resume(request, node);
        }
      }
    }
  }
}
