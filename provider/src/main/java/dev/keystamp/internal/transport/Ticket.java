package dev.keystamp.internal.transport;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One caller's items for one batcher, which are settled in order.
 *
 * <p>A ticket has one holder at a time: the router, a queue or a flight. Only the holder settles
 * items and changes the plain fields. The caller may fail the ticket at any moment, and then reads
 * only the items that were settled before.
 */
final class Ticket<Q, R> {
  final Batcher<Q, R> batcher;
  final List<Q> items;
  final long deadline;
  final long weight;

  /** Whether it is part of a request so large that small ones should not wait for it. */
  boolean bulky;

  /** Whether the caller waits for this ticket alone, and so can be woken to send it. */
  boolean attended;

  /** Whether it must not share a command, because other callers' keys may be what fails. */
  boolean alone;

  boolean withSource;
  int attempts;

  /** The importing node that the next command goes to. */
  @Nullable Address askAt;

  /** The error that held it back in its latest flight. */
  @Nullable ErrorReply setback;

  /** The latest reason why it is not finished, for the message if time runs out. */
  volatile @Nullable String delay;

  /** The lanes at the head of whose queue it stands, if its caller is to send it. */
  volatile @Nullable Lanes turn;

  volatile @Nullable Node node;
  volatile long atNodeSince;
  volatile @Nullable Thread sleeper;

  private final @Nullable Object[] outcomes;
  private volatile int settled;
  private volatile @Nullable RedisAccessException failure;
  private volatile boolean done;

  Ticket(Batcher<Q, R> batcher, List<Q> items, long deadline) {
    this.batcher = batcher;
    this.items = items;
    this.deadline = deadline;
    outcomes = new Object[items.size()];
    long total = 0;
    for (int i = 0; i < items.size(); i++) {
      total += batcher.weight(items.get(i));
    }
    weight = total;
  }

  /** How many items have a result or a failure. */
  int settled() {
    return settled;
  }

  /** Gives the next items their outcomes: results, or failures. */
  void settle(List<?> source, int from, int count) {
    int next = settled;
    for (int i = 0; i < count; i++) {
      outcomes[next + i] = source.get(from + i);
    }
    settled = next + count;
    attempts = 0;
  }

  boolean done() {
    return done;
  }

  /** Whether it is too late to send it. */
  boolean lapsed(long now) {
    return done || now - deadline >= 0;
  }

  /** Lets the caller go. */
  void finish() {
    done = true;
    wake();
  }

  /** Fails the items that are not settled. */
  void fail(RedisAccessException cause) {
    failure = cause;
    finish();
  }

  void wake() {
    LockSupport.unpark(sleeper);
  }

  /** Why an item of a finished ticket failed, or null if it is among the first that are settled. */
  @Nullable RedisAccessException failureOf(int index, int settledCount) {
    if (index >= settledCount) {
      return failure;
    }
    return outcomes[index] instanceof RedisAccessException refusal ? refusal : null;
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // Whatever the batcher returned is passed on.
  R resultOf(int index) {
    return (R) outcomes[index];
  }
}
