package dev.keystamp.internal.transport.connection;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.transport.Transport;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers an outage while it lasts, and logs it once at its start and once at its end. */
public final class Breaker {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

  private record Outage(RedisAccessException failure, long since) {}

  private final String subject;
  private final MonotonicClock clock;
  private final AtomicReference<@Nullable Outage> outage = new AtomicReference<>();

  public Breaker(String subject, MonotonicClock clock) {
    this.clock = clock;
    this.subject = subject;
  }

  /** What calls fail with, or null while the breaker is closed. */
  public @Nullable RedisAccessException failure() {
    Outage current = outage.get();
    return current == null ? null : current.failure();
  }

  /** Records the latest failure, and tells whether it began the outage. */
  public boolean open(RedisAccessException failure) {
    Outage before =
        outage.getAndUpdate(old -> new Outage(failure, old == null ? clock.nanos() : old.since()));
    if (before == null) {
      LOG.warn("Outage began: {}", failure.getMessage());
    }
    return before == null;
  }

  /** Ends the outage, if there is one. */
  public void close(String how) {
    Outage ended = outage.getAndSet(null);
    if (ended != null) {
      long millis = NANOSECONDS.toMillis(clock.nanos() - ended.since());
      LOG.info("Outage ended after {} ms: {} {}", millis, subject, how);
    }
  }
}
