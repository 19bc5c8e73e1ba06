package dev.keystamp.internal.engine.outage;

import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Owed;
import dev.keystamp.internal.store.op.Owed.Reach;
import java.util.concurrent.TimeUnit;

/**
 * One thing that is owed, and since when. Debts are compared by identity, so paying one does not
 * settle a later one for the same key.
 */
final class Debt {
  /** About what a debt takes besides its key: its own objects, and its place in a map. */
  private static final long OVERHEAD_BYTES = 200;

  private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

  final Owed owed;

  /** When the failed call began, on the JVM's monotonic clock. */
  final long moment;

  /** A time that the server's clock had reached by then, or 0. */
  final long serverTime;

  private volatile long pauseNanos;
  private volatile long refusedAt;

  Debt(Owed owed, long moment, long serverTime) {
    this.owed = owed;
    this.moment = moment;
    this.serverTime = serverTime;
  }

  /** One debt that does the work of this one and of another with the same subject. */
  Debt with(Debt other) {
    Debt later = other.moment - moment > 0 ? other : this;
    Owed both = owed;
    if (owed instanceof Owed.Entry mine && other.owed instanceof Owed.Entry theirs) {
      Reach reach = mine.reach();
      if (reach != theirs.reach()) {
        // Only the debt that reaches written entries may say which of them are older.
        later = reach == Reach.LOADED_OR_OLDER ? this : other;
        reach = Reach.LOADED_OR_OLDER;
      }
      both = new Owed.Entry(mine.key(), reach, Math.max(mine.belowSource(), theirs.belowSource()));
    }
    return new Debt(both, later.moment, later.serverTime);
  }

  long bytes() {
    if (owed instanceof Owed.Entry entry) {
      return OVERHEAD_BYTES + entry.key().bytes().array().length;
    } else if (owed instanceof Owed.Group group) {
      return OVERHEAD_BYTES + group.indexKey().array().length;
    } else if (owed instanceof Owed.Operation again && again.op() instanceof Op.OnKey onKey) {
      return OVERHEAD_BYTES + onKey.key().bytes().array().length;
    }
    return OVERHEAD_BYTES;
  }

  /** Notes that Redis refused a command with this debt in it. Each refusal doubles the pause. */
  void refused(long now) {
    refusedAt = now;
    pauseNanos = Math.min(Math.max(2 * pauseNanos, FIRST_PAUSE_NANOS), LONGEST_PAUSE_NANOS);
  }

  /** Whether it must be sent alone, since it may spoil a command for others. */
  boolean wasRefused() {
    return pauseNanos != 0;
  }

  /** Whether the background may try it now. */
  boolean due(long now) {
    return !wasRefused() || now - refusedAt >= pauseNanos;
  }
}
