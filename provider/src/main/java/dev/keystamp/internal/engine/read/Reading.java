package dev.keystamp.internal.engine.read;

import dev.keystamp.internal.store.layout.RedisKey;
import org.jspecify.annotations.Nullable;

/**
 * What a read came to.
 *
 * @param value the caller's copy, on a hit
 * @param version the entry's version; on a miss, that of an entry that could not be decoded, or 0
 */
public record Reading<V>(Result result, RedisKey redisKey, @Nullable V value, long version) {

  /** The result in one word. */
  public enum Result {
    HIT,
    MISS,
    /** A load found no row a short while ago. */
    ABSENT,
    /** Redis is away, and that counts as a miss. */
    AWAY
  }

  public static <V> Reading<V> without(Result result, RedisKey redisKey, long version) {
    return new Reading<V>(result, redisKey, null, version);
  }
}
