package dev.keystamp.internal.engine.near;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.LeaseRecords;
import dev.keystamp.internal.store.LeaseRecords.LeaseRecord;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a manager's writers have learnt about the leases of the holders that they wait for. */
final class OtherLeases {
  private static final Logger LOG = LoggerFactory.getLogger(OtherLeases.class);
  static final String UNKNOWN_OWNER = "unknown";
  private static final int REMEMBERED = 4096;

  /** A holder is dropped when this many writes in a row have each waited this long for it. */
  private static final int SLOW_ANSWERS = 3;

  private static final long SLOW_NANOS =
      TimeUnit.MILLISECONDS.toNanos(Format.NEAR_LEASE_MILLIS / 4);

  /** One lease. */
  static final class Known {
    final long id;
    private volatile String owner = UNKNOWN_OWNER;
    private volatile boolean inspected;

    /** Its deadline at the last look, which is final once it is marked. */
    private volatile long deadline;

    private volatile boolean marked;
    private volatile int slowAnswers;
    private long lastSlowAnswer;

    Known(long id) {
      this.id = id;
    }

    String owner() {
      return owner;
    }

    boolean inspected() {
      return inspected;
    }

    long deadline() {
      return deadline;
    }

    boolean overAt(long now) {
      return marked && now - deadline >= 0;
    }

    /** Notes how long a write has waited, and tells whether the holder is to be dropped. */
    boolean keepsSlowing(long began, long answeredAt) {
      if (answeredAt - began < SLOW_NANOS) {
        if (slowAnswers != 0) {
          slowAnswers = 0;
        }
        return false;
      }
      synchronized (this) {
        // Writes that waited side by side met one and the same pause.
        if (slowAnswers == 0 || began - lastSlowAnswer >= 0) {
          slowAnswers = slowAnswers + 1;
          lastSlowAnswer = answeredAt;
        }
        return slowAnswers >= SLOW_ANSWERS && !marked;
      }
    }

    /** Tells whether this is the first news of a mark. */
    private synchronized boolean take(LeaseRecord record, long now) {
      inspected = true;
      if (marked) {
        return false;
      }
      owner = record.state() == Standing.MISSING ? owner : record.owner();
      deadline = now + record.nanosLeft();
      marked = record.state() != Standing.OPEN;
      return marked;
    }
  }

  private final LeaseRecords records;
  private final MonotonicClock clock;
  private final Cache<Long, Known> known =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(REMEMBERED).build();

  OtherLeases(LeaseRecords records, MonotonicClock clock) {
    this.records = records;
    this.clock = clock;
  }

  Known of(long lease) {
    return known.get(lease, Known::new);
  }

  /**
   * Looks at these leases in Redis, marks those that have lapsed, and returns those that could not
   * be reached.
   *
   * @param drop also marks those that have not
   */
  List<Known> inspect(List<Known> leases, boolean drop, String cache) {
    List<Optional<LeaseRecord>> found =
        records.inspect(leases.stream().map(lease -> lease.id).toList(), drop);
    long now = clock.nanos();
    List<Known> unreachable = new ArrayList<>(0);
    for (int i = 0; i < leases.size(); i++) {
      Known lease = leases.get(i);
      LeaseRecord record = found.get(i).orElse(null);
      if (record == null) {
        unreachable.add(lease);
      } else if (lease.take(record, now)) {
        report(record, cache);
      }
    }
    return unreachable;
  }

  private static void report(LeaseRecord record, String cache) {
    if (record.state() == Standing.DROPPED) {
      LOG.warn(
          "The near caches of {} kept writes to cache '{}' waiting, and were dropped",
          record.owner(),
          cache);
    } else if (record.state() == Standing.LAPSED) {
      LOG.info(
          "The near caches of {} have lost their lease, so writes no longer wait for them",
          record.owner());
    }
  }
}
