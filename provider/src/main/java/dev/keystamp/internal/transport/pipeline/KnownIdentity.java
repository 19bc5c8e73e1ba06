package dev.keystamp.internal.transport.pipeline;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.connection.Connection;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The latest word of a node about itself, from whichever of its connections asked last. */
public final class KnownIdentity {
  /** How long an answer is relied on. The monitor asks four times as often. */
  private static final long TRUST_NANOS = SECONDS.toNanos(1);

  private final MonotonicClock clock;
  private final long silenceNanos;
  private volatile @Nullable ServerIdentity identity;
  private volatile long askedAt;
  private volatile long doubtedAt;
  private boolean silent;
  private volatile OptionalLong silenceEndedAt = OptionalLong.empty();

  /** A gap between answers that is longer than the given time counts as a silence. */
  KnownIdentity(MonotonicClock clock, long silenceNanos) {
    this.clock = clock;
    this.silenceNanos = silenceNanos;
    doubtedAt = clock.nanos();
  }

  /** Null until the node has been reached. */
  public @Nullable ServerIdentity identity() {
    return identity;
  }

  /** When the latest question that the node answered was sent. */
  public OptionalLong answeredAt() {
    return identity == null ? OptionalLong.empty() : OptionalLong.of(askedAt);
  }

  public OptionalLong silenceEndedAt() {
    return silenceEndedAt;
  }

  /** The identity, if the connection leads to that server and has seen it in that state. */
  @Nullable ServerIdentity sharedBy(Connection connection) {
    ServerIdentity current = identity;
    return current != null && current.sameHistory(connection.identity()) ? current : null;
  }

  boolean recent(long now) {
    long asked = askedAt;
    return now - asked < TRUST_NANOS && asked - doubtedAt >= 0;
  }

  /** Makes the next pipeline ask first. */
  void doubt() {
    doubtedAt = clock.nanos();
  }

  synchronized void fellSilent() {
    silent = true;
  }

  /** Takes an answer unless a later question has been answered, and tells whether it is news. */
  synchronized boolean observe(ServerIdentity seen, boolean newConnection) {
    ServerIdentity before = identity;
    if (before != null && seen.readAt() - askedAt < 0) {
      return false;
    }
    long now = clock.nanos();
    if (silent || (before != null && (now - askedAt > silenceNanos || !seen.continues(before)))) {
      silent = false;
      silenceEndedAt = OptionalLong.of(now);
    }
    boolean changed = before == null || !before.sameHistory(seen);
    if (changed || newConnection || seen.historyKnown()) {
      identity = seen;
    }
    askedAt = seen.readAt();
    return changed;
  }
}
