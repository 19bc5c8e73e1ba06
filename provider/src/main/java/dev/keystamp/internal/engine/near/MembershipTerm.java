package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.store.layout.Format;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The stretch of time in which a holder has been a member of one partition without a break, and has
 * missed no announcement. Only what was read within it may be served. It has no input or output of
 * its own: {@link NearMembership} talks to Redis, with at most one attempt on its way at a time.
 */
final class MembershipTerm {
  /** A little short of the server's membership, since the two clocks may not run equally fast. */
  static final long NANOS = Format.NEAR_MEMBERSHIP_MILLIS * 990_000L;

  /** A request to join or renew, on its way. */
  record JoinAttempt(long lease, long askedAt, long breaks) {}

  private record Span(long lease, long firstTicket, long until) {
    boolean includes(long ticket, long now) {
      return ticket >= firstTicket && now - until < 0;
    }
  }

  private final LongSupplier nextTicket;
  private volatile @Nullable Span span;
  private long lastSequence;
  private long breaks;

  /** Takes a source of numbers above all tickets given out so far, and not above later ones. */
  MembershipTerm(LongSupplier nextTicket) {
    this.nextTicket = nextTicket;
  }

  /** Whether what was read under this ticket may be served now. */
  boolean serves(long ticket, long now, NodeLease lease) {
    Span current = span;
    return current != null && current.includes(ticket, now) && lease.covers(current.lease, now);
  }

  /** Whether it is worth keeping: it may be served now, or after the lease's next renewal. */
  boolean keeps(long ticket, long now, NodeLease lease) {
    Span current = span;
    return current != null && current.includes(ticket, now) && lease.id() == current.lease;
  }

  /** Whether half of the membership has gone. */
  boolean renewalDue(long now) {
    Span current = span;
    return current != null && current.until - now < NANOS / 2;
  }

  synchronized JoinAttempt begin(long lease, long now) {
    return new JoinAttempt(lease, now, breaks);
  }

  /**
   * Takes Redis's answer: whether it still knew this holder, and the number of its last
   * announcement. That it knew the holder does not prove an unbroken membership:
   *
   * <ol>
   *   <li>The membership runs out, and a write does not wait for this holder.
   *   <li>A renewal that was given up long ago lands, and makes it a member again.
   *   <li>This attempt lands, and finds that member.
   * </ol>
   */
  synchronized void joined(JoinAttempt attempt, boolean wasMember, long sequence, long now) {
    if (attempt.breaks != breaks) {
      return;
    }
    Span current = span;
    long until = attempt.askedAt + NANOS;
    if (current != null && wasMember && current.lease == attempt.lease && now - current.until < 0) {
      span = new Span(attempt.lease, current.firstTicket, until);
    } else {
      lastSequence = Math.max(lastSequence, sequence);
      span = new Span(attempt.lease, nextTicket.getAsLong(), until);
    }
  }

  /** Takes an announcement's numbers. If they show that one was lost, the term has to end. */
  synchronized boolean follows(long previous, long sequence) {
    boolean unbroken = span == null || sequence <= lastSequence || previous == lastSequence;
    lastSequence = Math.max(lastSequence, sequence);
    return unbroken;
  }

  /** Ends the term, and voids the attempt that is on its way. */
  synchronized void end() {
    span = null;
    lastSequence = 0;
    breaks++;
  }
}
