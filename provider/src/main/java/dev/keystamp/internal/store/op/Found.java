package dev.keystamp.internal.store.op;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Read} found.
 *
 * @param redisKey the entry's key; after a look-up that found nothing, the index key
 * @param envelope the record of a live entry or of a remembered absence
 * @param life the entry's life left, if asked for
 */
public record Found(
    State state,
    RedisKey redisKey,
    @Nullable Envelope envelope,
    long life,
    @Nullable RedisAccessException failure) {

  private static final long NO_END_MILLIS = TimeUnit.DAYS.toMillis(3650);

  /** The result in one word. */
  public enum State {
    LIVE,
    MISSING,
    /** A load found no row a short while ago. */
    ABSENT,
    /** Only the script can tell whether the record counts. The store asks it before it answers. */
    UNCHECKED,
    /** The partition was last used in another history of Redis. The store settles that first. */
    OTHER_HISTORY,
    FAILED
  }

  /** Completes a key of which only the record knows the whole. */
  public Found {
    redisKey = redisKey.namedBy(envelope);
  }

  /** The result of a read that found nothing. */
  public static Found missing(RedisKey redisKey) {
    return new Found(State.MISSING, redisKey, null, 0, null);
  }

  /** The result of a read that does not count. */
  public static Found ofOtherHistory(RedisKey redisKey) {
    return new Found(State.OTHER_HISTORY, redisKey, null, 0, null);
  }

  /** The result of a read that failed. */
  public static Found failed(RedisKey redisKey, RedisAccessException failure) {
    return new Found(State.FAILED, redisKey, null, 0, failure);
  }

  /**
   * The {@link MonotonicClock#nanos} until which the entry lives for certain, given that of the
   * read.
   */
  public long endsAt(long askedAt) {
    long millis = life == Life.ETERNAL ? NO_END_MILLIS : Math.min(life, NO_END_MILLIS);
    return askedAt + TimeUnit.MILLISECONDS.toNanos(millis - 1);
  }
}
