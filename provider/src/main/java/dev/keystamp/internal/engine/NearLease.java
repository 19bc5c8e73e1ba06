package dev.keystamp.internal.engine;

import dev.keystamp.internal.store.Wire.Format;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The holder's half of the near cache protocol, for one partition, with no input or output of its
 * own.
 *
 * <p>A writer waits until each holder has acknowledged or the lease that Redis showed at the commit
 * has run out. So a holder must keep two rules. It counts a lease from before it asked. And it uses
 * a renewal only when it has seen every announcement that came before that renewal. Wherever it
 * cannot know that, it starts a new term, in which nothing that was read earlier counts.
 */
final class NearLease {
  /** A little short of the server's lease, since the two clocks may not run equally fast. */
  static final long NANOS = Format.NEAR_LEASE_MILLIS * 990_000L;

  /**
   * A stretch of unbroken knowledge.
   *
   * @param since the first ticket that counts
   * @param until the {@link System#nanoTime} at which the lease ends
   */
  private record Term(long since, long until) {}

  /** A renewal on its way. */
  record Attempt(long sentAt, long seen, long losses) {}

  private record Grant(long sequence, long until) {}

  private final LongSupplier newTerm;
  private volatile @Nullable Term term;
  private @Nullable Grant waiting;
  private long seen;
  private long losses;

  /**
   * Takes a source of numbers that are above all tickets given out so far, and not above later
   * ones.
   */
  NearLease(LongSupplier newTerm) {
    this.newTerm = newTerm;
  }

  /** Whether what was read under this ticket may be served now. */
  boolean covers(long ticket, long now) {
    Term current = term;
    return current != null && ticket >= current.since && now - current.until < 0;
  }

  /** Whether an announcement that Redis has sent failed to arrive within the lease. */
  synchronized boolean starved(long now) {
    return waiting != null && !covers(Long.MAX_VALUE, now);
  }

  /** Begins a renewal. A holder that lags may not, or it would delay writers again and again. */
  synchronized @Nullable Attempt begin(long now) {
    return waiting != null ? null : new Attempt(now, seen, losses);
  }

  /** Takes Redis's answer: whether it still knew this holder, and its last announcement. */
  synchronized void renewed(Attempt attempt, boolean wasMember, long sequence) {
    if (attempt.losses != losses) {
      return;
    }
    Term current = term;
    long until = attempt.sentAt + NANOS;
    if (current == null || !wasMember || sequence < attempt.seen) {
      seen = seen == attempt.seen ? sequence : Math.max(seen, sequence);
      term = new Term(newTerm.getAsLong(), until);
    } else if (seen >= sequence) {
      term = new Term(current.since, until);
    } else {
      waiting = new Grant(sequence, until);
    }
  }

  /** Takes an announcement whose keys have been dropped. It may be acknowledged afterwards. */
  synchronized void announced(long previous, long sequence) {
    if (sequence <= seen) {
      return;
    }
    Term current = term;
    if (current != null) {
      long since = previous == seen ? current.since : newTerm.getAsLong();
      long until = current.until;
      if (waiting != null && sequence >= waiting.sequence) {
        until = waiting.until;
        waiting = null;
      }
      term = new Term(since, until);
    }
    seen = sequence;
  }

  /** Whether every announcement up to this one has arrived. */
  synchronized boolean hasSeen(long sequence) {
    return seen >= sequence;
  }

  /** Ends the term: the subscription broke, the lease ran out, or the holder is leaving. */
  synchronized void lost() {
    term = null;
    waiting = null;
    losses++;
  }
}
