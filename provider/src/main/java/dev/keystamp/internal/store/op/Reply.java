package dev.keystamp.internal.store.op;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.Envelope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of an {@link Op}.
 *
 * @param notes the bits below
 * @param stamp the version, token or epoch that the operation gave or found
 * @param found the record that it found, if asked for
 * @param failure the cause, if the status is {@link Status#FAILED}
 */
public record Reply(
    Status status,
    int notes,
    long stamp,
    @Nullable Envelope found,
    Receipt receipt,
    @Nullable RedisAccessException failure) {

  /** A live entry was there before. */
  public static final int EXISTED = 32;

  /** Somebody waited for the lease that ended. */
  public static final int AWAITED = 64;

  /** The entry has a unique index key that it did not have before. */
  public static final int CLAIMS = 128;

  /** A group's removal may have outdated the load whose token this is, and has left the token. */
  public static final int DOUBTED = 1024;

  /** The result in one word. An operation's description says which it can have. */
  public enum Status {
    APPLIED,
    /** The condition did not hold, or a write had voided the lease. */
    REFUSED,
    /** What was to be made is there already. */
    PRESENT,
    /** The key is locked. */
    BUSY,
    /** A transaction holds the key. */
    HELD,
    /** Another caller is loading the key; the stamp is its token. */
    LOADING,
    /** The lease ran out. */
    LOST,
    /** Redis has no memory left. A write has removed the old value instead. */
    FULL,
    WAS_MEMBER,
    MORE_DUE,
    COUNTED,
    CLEARED_INSTEAD,
    /** The script ran too late for its caller, or by a clock that it misjudged, and did nothing. */
    LATE,
    /** The partition was last used in another history of Redis, and the script did nothing. */
    OTHER_HISTORY,
    FAILED
  }

  /**
   * What the operations of one script call share.
   *
   * @param now the server's clock
   * @param sequence the number of the partition's last announcement
   * @param holders the near caches that have to acknowledge it
   */
  public record Receipt(long now, long sequence, List<Holder> holders) {
    public static final Receipt NONE = new Receipt(0, 0, List.of());
  }

  /**
   * A near cache.
   *
   * @param lease the id of its lease, or 0 if its membership is its lease
   * @param deadlineNanos the {@link MonotonicClock#nanos} by which its membership has run out for
   *     certain
   */
  public record Holder(long id, long lease, long deadlineNanos) {}

  /** The reply to an operation that failed. */
  public static Reply failed(RedisAccessException failure) {
    return new Reply(Status.FAILED, 0, 0, null, Receipt.NONE, failure);
  }

  public boolean applied() {
    return status == Status.APPLIED;
  }

  /** Whether one of the note bits is set. */
  public boolean notes(int bit) {
    return (notes & bit) != 0;
  }

  /** Returns this reply, or throws its failure. */
  public Reply orThrow() {
    if (failure != null) {
      throw failure;
    }
    return this;
  }
}
