package dev.keystamp.internal.transport.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisRefusedException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.ErrorReply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The items that share one command, and the requests they come from. */
final class Batch<Q, R> {
  /** Half of the least that a server can be set to accept as one argument. */
  static final int MAX_BYTES = 512 * 1024;

  private record Slice(Request<?, ?> request, int from, int count) {}

  private final Batcher<Q, R> batcher;
  private final ServerIdentity server;
  private final List<Q> items = new ArrayList<>();
  private final List<Slice> parts = new ArrayList<>();
  private long weight;
  private boolean asking;
  private boolean withSource;
  private @Nullable Command command;
  private boolean answered;
  private @Nullable Object reply;

  private Batch(Batcher<Q, R> batcher, ServerIdentity server) {
    this.server = server;
    this.batcher = batcher;
  }

  /** Merges what the requests have left to send into as few commands as their batchers allow. */
  static List<Batch<?, ?>> merge(List<Request<?, ?>> requests, ServerIdentity server, long now) {
    List<Batch<?, ?>> batches = new ArrayList<>();
    IdentityHashMap<Batcher<?, ?>, Batch<?, ?>> open = new IdentityHashMap<>(2);
    for (Request<?, ?> request : requests) {
      if (request.claim(now)) {
        place(request, server, open, batches);
      }
    }
    batches.removeIf(batch -> !batch.build());
    return batches;
  }

  /**
   * A write's items beyond one command wait for the next pipeline: if Redis turned the first
   * command away and ran the second, nothing could restore their order. Repeatable ones are all run
   * again.
   */
  private static <Q, R> void place(
      Request<Q, R> request,
      ServerIdentity server,
      IdentityHashMap<Batcher<?, ?>, Batch<?, ?>> open,
      List<Batch<?, ?>> batches) {
    @SuppressWarnings("unchecked") // A batch is filed under its own batcher.
    Batch<Q, R> shared = request.alone ? null : (Batch<Q, R>) open.get(request.batcher);
    int next = request.settled();
    int size = request.items.size();
    if (shared != null && shared.fits(size - next, request.weight)) {
      shared.take(request, next);
      return;
    }
    Batch<Q, R> batch;
    do {
      batch = new Batch<>(request.batcher, server);
      batches.add(batch);
      next = batch.take(request, next);
    } while (next < size && request.batcher.repeatable() && request.askAt == null);
    request.notRunFrom(next);
    if (!request.alone) {
      open.put(request.batcher, batch);
    }
  }

  private boolean fits(int count, long bytes) {
    return items.size() + count <= batcher.maxItems() && weight + bytes <= MAX_BYTES;
  }

  /**
   * Takes as many of the request's items as fit, at least one, and returns the index of the next.
   */
  private int take(Request<Q, R> request, int from) {
    int next = from;
    int size = request.items.size();
    if (from == 0 && fits(size, request.weight)) {
      items.addAll(request.items);
      weight += request.weight;
      next = size;
    }
    for (; next < size; next++) {
      Q item = request.items.get(next);
      long bytes = batcher.weight(item);
      if (next > from && !fits(1, bytes)) {
        break;
      }
      items.add(item);
      weight += bytes;
    }
    parts.add(new Slice(request, from, next - from));
    asking |= request.askAt != null;
    withSource |= request.withSource;
    return next;
  }

  private boolean build() {
    try {
      command = batcher.command(items, server);
      return true;
    } catch (RuntimeException e) {
      withhold(new RedisRefusedException("Cannot build a command for Redis: " + e, e, false));
      return false;
    }
  }

  boolean repeatable() {
    return batcher.repeatable();
  }

  /** Whether a server that has paused its writes would hold it back, as it does every script. */
  boolean pausable() {
    return !batcher.repeatable() || command instanceof Command.Eval;
  }

  void write(Connection connection) throws IOException {
    if (asking) {
      connection.write("ASKING");
    }
    connection.write(requireNonNull(command), withSource);
  }

  /** Reads the reply, and returns it if it is an error. */
  @Nullable ErrorReply read(Connection connection) throws IOException {
    Object permission = asking ? connection.read() : null;
    reply = connection.read();
    if (reply instanceof ErrorReply && permission instanceof ErrorReply) {
      reply = permission;
    }
    answered = true;
    return reply instanceof ErrorReply error ? error : null;
  }

  boolean answered() {
    return answered;
  }

  /** Whether Redis ran the command to its end. */
  boolean succeeded() {
    return answered && !(reply instanceof ErrorReply);
  }

  /** Hands the reply to the requests: results, a final error, or a reason to try again. */
  void deliver(Address from) {
    if (!(reply instanceof ErrorReply error)) {
      settle(results(from));
      return;
    }
    switch (error.meaning()) {
      case DENIED, REFUSED, WRITES_OFF, TOO_LARGE ->
          settle(Collections.nCopies(items.size(), error.toFailure(from)));
      default -> {
        for (Slice part : parts) {
          if (part.request().settled() == part.from()) {
            part.request().setback = error;
            part.request().notRunFrom(part.from());
          }
        }
      }
    }
  }

  /** Fails the requests, with the items that they have not sent yet. */
  void fail(RedisAccessException failure) {
    for (Slice part : parts) {
      part.request().fail(failure);
    }
  }

  /** Fails the requests of a command that is not going to be sent. */
  void withhold(RedisAccessException failure) {
    for (Slice part : parts) {
      part.request().notRunFrom(part.from());
    }
    fail(failure);
  }

  private List<?> results(Address from) {
    try {
      List<R> results = batcher.results(items, reply, server);
      if (results.size() != items.size()) {
        throw new IllegalStateException(results.size() + " results for " + items.size() + " items");
      }
      return results;
    } catch (RuntimeException e) {
      String message = "Cannot read the reply of Redis at " + from + ": " + e;
      return Collections.nCopies(items.size(), new RedisRefusedException(message, e, true));
    }
  }

  private void settle(List<?> outcomes) {
    int offset = 0;
    for (Slice part : parts) {
      if (part.request().settled() == part.from()) {
        part.request().settle(outcomes, offset, part.count());
      }
      offset += part.count();
    }
  }
}
