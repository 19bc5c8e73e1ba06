package dev.keystamp.internal.transport.pipeline;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.connection.ErrorReply;
import dev.keystamp.internal.transport.connection.Failures;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One caller's items for one batcher, which are settled in order.
 *
 * <p>A request has one holder at a time: the router, a queue or a pipeline. Only the holder settles
 * items and changes the plain fields. The caller may fail it at any moment, and then reads only the
 * items that were settled before.
 */
final class Request<Q, R> {
  final Batcher<Q, R> batcher;
  final List<Q> items;
  final long deadline;
  final long weight;

  /** The weight of the heaviest item. */
  final long heaviest;

  /** Whether it is part of a request so large that small ones should not wait for it. */
  boolean bulky;

  /** Whether the caller waits for this request alone, and so can be woken to send it. */
  boolean attended;

  /** Whether it must not share a command, because other callers' keys may be what fails. */
  boolean alone;

  boolean withSource;
  int attempts;

  /** The importing node that the next command goes to. */
  @Nullable Address askAt;

  /** The error that held it back in its latest pipeline. */
  @Nullable ErrorReply setback;

  /** The latest reason why it is not finished, for the message if time runs out. */
  volatile @Nullable String delay;

  /** The group at the head of whose queue it stands, if its caller is to send it. */
  volatile @Nullable ConnectionGroup turn;

  volatile @Nullable Node node;
  volatile long atNodeSince;
  volatile @Nullable Thread sleeper;

  private final @Nullable Object[] outcomes;

  private volatile int settled;

  /** The unsettled items before this index may have run. */
  private volatile int sentUpTo;

  private volatile @Nullable RedisAccessException failure;
  private volatile boolean done;

  Request(Batcher<Q, R> batcher, List<Q> items, long deadline) {
    this.batcher = batcher;
    this.items = items;
    this.deadline = deadline;
    outcomes = new Object[items.size()];
    long total = 0;
    long most = 0;
    for (int i = 0; i < items.size(); i++) {
      long bytes = batcher.weight(items.get(i));
      total += bytes;
      most = Math.max(most, bytes);
    }
    weight = total;
    heaviest = most;
  }

  /**
   * Tells whether a pipeline may still send it. A caller that gives up must not be told that its
   * write did not run while a pipeline is about to send it. So the pipeline first marks the items
   * and then looks at {@code done}, and the caller first sets {@code done} and then looks at the
   * mark. One of them sees the other.
   */
  boolean claim(long now) {
    int before = sentUpTo;
    sentUpTo = items.size();
    if (lapsed(now)) {
      sentUpTo = before;
      return false;
    }
    return true;
  }

  /** Notes that the items from this index on were not sent after all, or were turned away. */
  void notRunFrom(int index) {
    sentUpTo = index;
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

  /** Fails the items that are not settled. Whether they may have run is not the cause's to say. */
  void fail(RedisAccessException cause) {
    failure = cause;
    finish();
  }

  void wake() {
    LockSupport.unpark(sleeper);
  }

  /**
   * Why an item of a finished request failed, or null if it is among the first that are settled.
   */
  @Nullable RedisAccessException failureOf(int index, int settledCount) {
    if (index >= settledCount) {
      RedisAccessException cause = requireNonNull(failure);
      boolean sent = index < sentUpTo;
      return sent == cause.mayHaveRun()
          ? cause
          : Failures.copy(cause, String.valueOf(cause.getMessage()), sent);
    }
    return outcomes[index] instanceof RedisAccessException refusal ? refusal : null;
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // Whatever the batcher returned is passed on.
  R resultOf(int index) {
    return (R) outcomes[index];
  }
}
