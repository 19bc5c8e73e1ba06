package dev.keystamp.spi.follow;

import java.util.Collection;
import java.util.List;

/** One term as leader, for one thread. Its lease is renewed until it is closed. */
public interface Lead extends AutoCloseable {
  /** What was published last, in this term or before. */
  Progress progress();

  /** False once the lease is known to be another's. */
  boolean held();

  /**
   * Tells all JVMs.
   *
   * @throws javax.cache.CacheException also if the term has ended, or Redis has lost what was
   *     published before, and with it perhaps invalidations
   */
  void publish(Progress progress);

  /**
   * Invalidates the entries with these keys, or under these index keys.
   *
   * @param keys for each key, the values of the pattern's holes
   */
  void invalidate(FollowedCache cache, KeyPattern pattern, Collection<List<String>> keys);

  /** Invalidates the entry whose key is this string. */
  void invalidate(FollowedCache cache, String key);

  /** Clears a cache. */
  void clear(FollowedCache cache);

  /** Ends the term, so that another JVM can lead at once. */
  @Override
  void close();
}
