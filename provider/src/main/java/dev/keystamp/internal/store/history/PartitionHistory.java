package dev.keystamp.internal.store.history;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.transport.ServerIdentity;
import org.jspecify.annotations.Nullable;

/**
 * The history in which this JVM uses one partition, and its last write there. The batchers ask it
 * on a connection's thread, so it does no input or output.
 */
public final class PartitionHistory {
  /**
   * A write that Redis has acknowledged.
   *
   * @param moment when the answer came, on the JVM's clock
   * @param serverTime when it ran, on the server's
   */
  record AcknowledgedWrite(long history, long moment, long serverTime) {}

  /** The writes that the next history has to be checked for. */
  record UncheckedWrites(@Nullable AcknowledgedWrite last, @Nullable AcknowledgedWrite stranded) {}

  final HistoryPolicy policy;
  private final Histories histories;
  private final int slot;

  /** The server as it was when it was accepted. Null until the first use. */
  private volatile @Nullable ServerIdentity accepted;

  private volatile @Nullable AcknowledgedWrite last;

  /** A write whose answer came from another history than the accepted one. */
  private volatile @Nullable AcknowledgedWrite stranded;

  private volatile long lostAt;

  public PartitionHistory(CacheHistory cache, int slot) {
    this.histories = cache.histories();
    this.policy = cache.policy();
    this.slot = slot;
    this.lostAt = histories.clock.nanos() - Long.MAX_VALUE / 4;
  }

  /** The JVM's own clock. */
  public MonotonicClock clock() {
    return histories.clock;
  }

  /** The name that a script is to find in the control record, or put there. */
  public long expectedAt(ServerIdentity server) {
    return policy == HistoryPolicy.IGNORE ? History.UNKNOWN : History.of(server);
  }

  /** Whether a write has to leave its time in the control record. */
  public boolean tracesAt(ServerIdentity server) {
    return policy == HistoryPolicy.CLEAR && History.of(server) == History.UNKNOWN;
  }

  /** Whether the partition may be used on this server without being reconciled first. */
  public boolean admits(ServerIdentity server) {
    ServerIdentity known = accepted;
    if (policy == HistoryPolicy.IGNORE || known == null) {
      return true;
    }
    long history = History.of(server);
    if (stranded != null || history != History.of(known)) {
      return false;
    }
    // Without INFO, all that is known of a server is whether a connection was opened since.
    return history != History.UNKNOWN || last == null || server.readAt() - known.readAt() <= 0;
  }

  /** Whether a read that found this control record on this server counts. */
  public boolean admitsRead(ServerIdentity server, Control control) {
    if (policy != HistoryPolicy.CLEAR) {
      return true;
    }
    long stored = control.history();
    long history = History.of(server);
    if (stored != history && stored != History.UNKNOWN && history != History.UNKNOWN) {
      return false;
    }
    if (accepted == null) {
      ran(server, false, 0);
    }
    return admits(server);
  }

  /** Notes that a script has run on this server at this time, and whether it wrote. */
  public void ran(ServerIdentity server, boolean wrote, long serverTime) {
    if (policy == HistoryPolicy.IGNORE || (!wrote && accepted != null)) {
      return;
    }
    long history = History.of(server);
    synchronized (this) {
      ServerIdentity known = accepted;
      if (known == null || (history == History.UNKNOWN && last == null)) {
        known = server;
        accepted = server;
      }
      if (wrote && policy == HistoryPolicy.CLEAR) {
        AcknowledgedWrite write =
            new AcknowledgedWrite(history, histories.clock.nanos(), serverTime);
        if (history == History.of(known)) {
          last = write;
        } else {
          strand(write);
        }
      }
    }
    if (tracesAt(server)) {
      histories.warnOfDeniedInfo(slot);
    }
  }

  private void strand(AcknowledgedWrite write) {
    stranded = write;
    histories.stir();
  }

  /** When this JVM found that a history in which it had used the partition had ended. */
  long lostAt() {
    return lostAt;
  }

  void lost(long moment) {
    lostAt = moment;
  }

  @Nullable ServerIdentity accepted() {
    return accepted;
  }

  synchronized UncheckedWrites writes() {
    return new UncheckedWrites(last, stranded);
  }

  /** Accepts a server, on which these writes have been made good. Any since have still to be. */
  @SuppressWarnings("ReferenceEquality")
  synchronized void accept(ServerIdentity server, UncheckedWrites madeGood) {
    if (stranded == madeGood.stranded) {
      stranded = null;
    }
    AcknowledgedWrite latest = last;
    if (latest != null && latest.history != History.of(server)) {
      last = null;
      if (latest != madeGood.last) {
        strand(latest);
      }
    }
    accepted = server;
  }
}
