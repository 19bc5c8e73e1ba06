package dev.keystamp.internal.transport.pipeline;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.ErrorReply;
import dev.keystamp.internal.transport.connection.Failures;
import dev.keystamp.internal.transport.connection.Replies;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a node's writes wait for its replicas.
 *
 * <p>A write that too few replicas confirm still succeeds, since the master has applied it and a
 * failure would only make the caller repair what is not broken. The shortfall is logged. While it
 * lasts, writes wait for the replicas that did answer, and one pipeline a second waits for all.
 */
final class Replication {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);
  private static final long RECHECK_NANOS = SECONDS.toNanos(1);

  private final Address address;
  private final int wanted;
  private final MonotonicClock clock;
  private long confirmed;
  private long recheckAt;

  Replication(Address address, int wanted, MonotonicClock clock) {
    this.clock = clock;
    this.address = address;
    this.wanted = wanted;
    confirmed = wanted;
  }

  boolean enabled() {
    return wanted > 0;
  }

  /** Appends {@code WAIT} to a pipeline that has this long to finish, if there is need. */
  @Nullable ReplicaWait request(Connection connection, long nanos) throws IOException {
    long replicas = enabled() ? replicasToAwait(nanos / 4) : 0;
    if (replicas == 0) {
      return null;
    }
    long millis = Math.max(1, NANOSECONDS.toMillis(nanos / 4));
    connection.write("WAIT", Long.toString(replicas), Long.toString(millis));
    return new ReplicaWait(replicas);
  }

  private synchronized long replicasToAwait(long waitNanos) {
    long now = clock.nanos();
    if (confirmed < wanted && now - recheckAt < 0) {
      return confirmed;
    }
    recheckAt = now + waitNanos + RECHECK_NANOS;
    return wanted;
  }

  private synchronized void record(long asked, long answered) {
    if (answered < asked && confirmed == wanted) {
      LOG.warn(
          "Only {} of {} replicas of Redis at {} confirmed a write; a failover may lose writes",
          answered,
          wanted,
          address);
    } else if (answered >= wanted && confirmed < wanted) {
      LOG.info("{} replicas of Redis at {} confirm writes again", wanted, address);
    }
    if (answered < asked || answered > confirmed) {
      confirmed = Math.min(answered, wanted);
    }
  }

  /** One {@code WAIT} that has been sent. */
  final class ReplicaWait {
    private final long asked;

    private ReplicaWait(long asked) {
      this.asked = asked;
    }

    /** Takes the reply, and returns what the pipeline's writes fail with, if they do. */
    @Nullable RedisAccessException conclude(@Nullable Object reply) throws IOException {
      if (reply instanceof ErrorReply error) {
        // Redis unblocks its waiting clients when it stops being the master.
        return error.text().startsWith("UNBLOCKED") || error.text().contains("with replica")
            ? Failures.replica(address)
            : error.toSetupFailure(address);
      }
      record(asked, Replies.number(reply));
      return null;
    }
  }
}
