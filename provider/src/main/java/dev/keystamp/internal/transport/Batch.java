package dev.keystamp.internal.transport;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisRefusedException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The items that share one command, and the tickets they come from. */
final class Batch<Q, R> {
  private static final int MAX_BYTES = 512 * 1024;

  private record Part(Ticket<?, ?> ticket, int from, int count) {}

  private final Batcher<Q, R> batcher;
  private final List<Q> items = new ArrayList<>();
  private final List<Part> parts = new ArrayList<>();
  private long weight;
  private boolean asking;
  private boolean withSource;
  private @Nullable Command command;
  private boolean answered;
  private @Nullable Object reply;

  private Batch(Batcher<Q, R> batcher) {
    this.batcher = batcher;
  }

  /** Merges what the tickets have left to send into as few commands as their batchers allow. */
  static List<Batch<?, ?>> merge(List<Ticket<?, ?>> tickets, long now) {
    List<Batch<?, ?>> batches = new ArrayList<>();
    IdentityHashMap<Batcher<?, ?>, Batch<?, ?>> open = new IdentityHashMap<>(2);
    for (Ticket<?, ?> ticket : tickets) {
      if (!ticket.lapsed(now)) {
        place(ticket, open, batches);
      }
    }
    batches.removeIf(batch -> !batch.build());
    return batches;
  }

  /**
   * A write's items beyond one command wait for the next flight: if Redis turned the first command
   * away and ran the second, nothing could restore their order. Repeatable ones are all run again.
   */
  private static <Q, R> void place(
      Ticket<Q, R> ticket,
      IdentityHashMap<Batcher<?, ?>, Batch<?, ?>> open,
      List<Batch<?, ?>> batches) {
    @SuppressWarnings("unchecked") // A batch is filed under its own batcher.
    Batch<Q, R> shared = ticket.alone ? null : (Batch<Q, R>) open.get(ticket.batcher);
    int next = ticket.settled();
    int size = ticket.items.size();
    if (shared != null && shared.fits(size - next, ticket.weight)) {
      shared.take(ticket, next);
      return;
    }
    Batch<Q, R> batch;
    do {
      batch = new Batch<>(ticket.batcher);
      batches.add(batch);
      next = batch.take(ticket, next);
    } while (next < size && ticket.batcher.repeatable() && ticket.askAt == null);
    if (!ticket.alone) {
      open.put(ticket.batcher, batch);
    }
  }

  private boolean fits(int count, long bytes) {
    return items.size() + count <= batcher.maxItems() && weight + bytes <= MAX_BYTES;
  }

  /**
   * Takes as many of the ticket's items as fit, at least one, and returns the index of the next.
   */
  private int take(Ticket<Q, R> ticket, int from) {
    int next = from;
    for (int size = ticket.items.size(); next < size; next++) {
      Q item = ticket.items.get(next);
      long bytes = size == 1 ? ticket.weight : batcher.weight(item);
      if (next > from && !fits(1, bytes)) {
        break;
      }
      items.add(item);
      weight += bytes;
    }
    parts.add(new Part(ticket, from, next - from));
    asking |= ticket.askAt != null;
    withSource |= ticket.withSource;
    return next;
  }

  private boolean build() {
    try {
      command = batcher.command(items);
      return true;
    } catch (RuntimeException e) {
      fail(new RedisRefusedException("Cannot build a command for Redis: " + e, e, true));
      return false;
    }
  }

  boolean repeatable() {
    return batcher.repeatable();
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

  /** Hands the reply to the tickets: results, a final error, or a reason to try again. */
  void deliver(Address from) {
    if (!(reply instanceof ErrorReply error)) {
      settle(results(from));
      return;
    }
    switch (error.meaning()) {
      case DENIED, REFUSED -> settle(Collections.nCopies(items.size(), error.toFailure(from)));
      default -> {
        for (Part part : parts) {
          if (part.ticket().settled() == part.from()) {
            part.ticket().setback = error;
          }
        }
      }
    }
  }

  /** Fails the tickets, with the items that they have not sent yet. */
  void fail(RedisAccessException failure) {
    for (Part part : parts) {
      part.ticket().fail(failure);
    }
  }

  private List<?> results(Address from) {
    try {
      List<R> results = batcher.results(items, reply);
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
    for (Part part : parts) {
      if (part.ticket().settled() == part.from()) {
        part.ticket().settle(outcomes, offset, part.count());
      }
      offset += part.count();
    }
  }
}
