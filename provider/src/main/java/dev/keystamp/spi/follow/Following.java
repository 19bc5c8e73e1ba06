package dev.keystamp.spi.follow;

import dev.keystamp.spi.inspect.Finding;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import javax.cache.CacheManager;

/** One manager's part in following a database. It is safe for any number of threads. */
public interface Following {
  /**
   * Returns that of a manager.
   *
   * @throws IllegalArgumentException if the manager is not Keystamp's
   */
  static Following of(CacheManager manager) {
    return manager.unwrap(Following.class);
  }

  /** Whether the settings ask that caches which come from a framework's model be followed. */
  boolean enabled();

  /**
   * Says what a framework's cache depends on. Call it before the cache is opened. It has no effect
   * unless following is {@linkplain #enabled enabled}.
   */
  void describe(String cache, List<Dependency> dependencies);

  /**
   * Like {@link #describe}, for a cache whose keys are the names of the tables they stand for.
   *
   * @param isTable false for a key that no change in the database concerns
   */
  void describeAsTables(String cache, Predicate<String> isTable);

  /** What this JVM knows of the feed, without a call to Redis; empty if it follows no cache. */
  Optional<FeedStatus> status();

  /** Checks the database, if this JVM can, and reports what the leader has found. */
  List<Finding> diagnose();

  /**
   * Makes this JVM a candidate for leader until the manager closes, though it has no followed
   * cache.
   *
   * @throws javax.cache.CacheException without {@code keystamp.follow.url} or the module
   */
  void lead();
}
