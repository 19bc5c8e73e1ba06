package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.store.layout.Format;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The holder's half of the near cache protocol, for one partition, with no input or output of its
 * own.
 *
 * <p>A writer waits until each holder has acknowledged or the lease that Redis showed at the commit
 * has run out. So a holder must keep two rules. It counts a lease from before it asked. And it uses
 * a renewal only when it has seen every announcement that came before that renewal. Wherever it
 * cannot know that, it starts a new term, in which nothing that was read earlier counts: after a
 * gap in the announcements, and after a gap between two leases, in which there may have been none.
 *
 * <p>The caller has at most one renewal on its way at a time.
 */
public final class NearLease {
  /** A little short of the server's lease, since the two clocks may not run equally fast. */
  static final long NANOS = Format.NEAR_LEASE_MILLIS * 990_000L;

  /** Whether anybody still reads. Hits leave no trace, except the first one after a doze. */
  enum Use {
    READ,
    DOZING,
    /** Holds nothing and is not renewed. */
    ASLEEP
  }

  /** How a term stands. */
  enum Health {
    FINE,
    RAN_OUT,
    /** It ran out while an announcement that Redis has sent failed to arrive. */
    STARVED
  }

  /**
   * A stretch of unbroken knowledge.
   *
   * @param since the first ticket that counts
   * @param until the {@link System#nanoTime} at which the lease ends
   */
  private record Term(long since, long until) {
    boolean covers(long ticket, long now) {
      return ticket >= since && lasts(now);
    }

    boolean lasts(long now) {
      return now - until < 0;
    }
  }

  /** A renewal on its way. */
  record Attempt(long sentAt, long seen, long losses) {}

  private record Grant(long sequence, long until) {}

  private final LongSupplier newTerm;
  private volatile @Nullable Term term;

  /** The term as hits see it: hidden during a doze, so that the next hit has to show itself. */
  private volatile @Nullable Term shown;

  private volatile Use use = Use.READ;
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

  /** Whether what was read under this ticket may be served now. Asking counts as a read. */
  boolean covers(long ticket, long now) {
    Term current = shown;
    if (current != null) {
      return current.covers(ticket, now);
    }
    stir();
    return holds(ticket, now);
  }

  /** The same answer, for a caller that serves nothing. */
  public boolean holds(long ticket, long now) {
    Term current = term;
    return current != null && current.covers(ticket, now);
  }

  /** Notes a read, and returns the use before it. */
  Use stir() {
    Use before = use;
    if (before != Use.READ) {
      synchronized (this) {
        use = Use.READ;
        enter(term);
      }
    }
    return before;
  }

  /** Takes one step towards sleep, and returns the use before it. */
  synchronized Use doze() {
    Use before = use;
    use = before == Use.READ ? Use.DOZING : Use.ASLEEP;
    if (use == Use.ASLEEP) {
      lost();
    } else {
      enter(term);
    }
    return before;
  }

  synchronized Health health(long now) {
    Term current = term;
    if (current == null || current.lasts(now)) {
      return Health.FINE;
    }
    return waiting == null ? Health.RAN_OUT : Health.STARVED;
  }

  /** Begins a renewal. A holder that lags may not, or it would delay writers again and again. */
  synchronized @Nullable Attempt begin(long now) {
    return waiting != null || use == Use.ASLEEP ? null : new Attempt(now, seen, losses);
  }

  /**
   * Takes Redis's answer: whether it still knew this holder, and its last announcement. That it
   * knew the holder proves no unbroken lease, as a renewal that was given up may have landed first.
   */
  synchronized void renewed(Attempt attempt, boolean wasMember, long sequence, long now) {
    if (attempt.losses != losses) {
      return;
    }
    Term current = term;
    long until = attempt.sentAt + NANOS;
    if (current == null || !current.lasts(now) || !wasMember || sequence < attempt.seen) {
      seen = seen == attempt.seen ? sequence : Math.max(seen, sequence);
      enter(new Term(newTerm.getAsLong(), until));
    } else if (seen >= sequence) {
      enter(new Term(current.since, until));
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
      enter(new Term(since, until));
    }
    seen = sequence;
  }

  /** Ends the term: the subscription broke, the lease ran out, or the holder is leaving. */
  synchronized void lost() {
    enter(null);
    waiting = null;
    losses++;
  }

  private void enter(@Nullable Term next) {
    term = next;
    shown = use == Use.READ ? next : null;
  }
}
