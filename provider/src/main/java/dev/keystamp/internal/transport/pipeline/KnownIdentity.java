package dev.keystamp.internal.transport.pipeline;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.transport.Contact;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.connection.Connection;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The latest word of a node about itself, from whichever of its connections asked last. */
final class KnownIdentity {
  /** How long an answer is relied on. The monitor asks four times as often. */
  private static final long TRUST_NANOS = SECONDS.toNanos(1);

  private final MonotonicClock clock;
  private final long silenceNanos;
  private volatile Contact contact = Contact.NONE;

  private volatile long doubtedAt;
  private boolean silent;

  /** A gap between answers that is longer than the given time counts as a silence. */
  KnownIdentity(MonotonicClock clock, long silenceNanos) {
    this.clock = clock;
    this.silenceNanos = silenceNanos;
    doubtedAt = clock.nanos();
  }

  Contact contact() {
    return contact;
  }

  /** The identity, if the connection leads to that server and has seen it in that state. */
  @Nullable ServerIdentity sharedBy(Connection connection) {
    ServerIdentity current = contact.identity();
    return current != null && current.sameHistory(connection.identity()) ? current : null;
  }

  boolean recent(long now) {
    long asked = contact.askedAt();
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
    ServerIdentity before = contact.identity();
    if (before != null && seen.readAt() - contact.askedAt() < 0) {
      return false;
    }
    long now = clock.nanos();
    boolean silenceEnds =
        silent
            || (before != null
                && (now - contact.askedAt() > silenceNanos || !seen.continues(before)));
    boolean changed = before == null || !before.sameHistory(seen);
    silent = false;
    contact =
        new Contact(
            changed || newConnection || seen.historyKnown() ? seen : before,
            seen.readAt(),
            silenceEnds ? OptionalLong.of(now) : contact.silenceEndedAt());
    return changed;
  }
}
