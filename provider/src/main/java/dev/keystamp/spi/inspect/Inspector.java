package dev.keystamp.spi.inspect;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.cache.CacheManager;

/**
 * All caches under a manager's prefix, whoever wrote them. Unless it says otherwise, a method here
 * or on what it returns throws {@link dev.keystamp.RedisAccessException} when Redis fails, whatever
 * the setting {@code on-outage} says.
 */
public interface Inspector {

  /**
   * Returns the inspector of a manager, whose class loader finds the classes of values.
   *
   * @throws IllegalArgumentException if the manager is not Keystamp's
   */
  static Inspector of(CacheManager manager) {
    return manager.unwrap(Inspector.class);
  }

  /** The setting {@code prefix}. */
  String prefix();

  /** Opens a cache for the caller to close, unless Redis has nothing of it. */
  Optional<InspectedCache> open(String name);

  /** Scans each master once, in small steps, and returns the caches by name. */
  List<CacheUsage> survey(SurveyProgress progress);

  /**
   * Checks the connection, the servers and the permissions, and reports each finding as it is made.
   * To try the permissions it fills a scratch cache, and destroys it.
   *
   * @return whether every master answered; if not, the checks that need them all were left out
   */
  boolean diagnose(Consumer<Finding> findings);

  /** Hears how far a survey has come. */
  @FunctionalInterface
  interface SurveyProgress {
    /** Called after each step, with the numbers of keys and caches that all steps have found. */
    void reached(String master, long keys, int caches);
  }
}
