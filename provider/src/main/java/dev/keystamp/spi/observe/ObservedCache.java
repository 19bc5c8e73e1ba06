package dev.keystamp.spi.observe;

/** One open cache of this JVM. No method calls Redis. */
public interface ObservedCache {

  /** The cache's name. A JCache and a region of Hibernate can have the same. */
  String name();

  /** What this JVM's calls have come to since the cache opened, whatever its settings. */
  CacheCounts counts();

  /** Tells whether this is a framework's cache, or a JCache whose settings turn statistics on. */
  boolean hasStatistics();

  /** How many entries the near cache holds. */
  long nearSize();

  /** How many invalidations wait for Redis to come back. */
  long pendingInvalidations();

  /**
   * All that this JVM would tell the fleet of the cache. It takes longer than the methods above.
   */
  CacheReport report();

  /** Lets one more observer hear of this cache. */
  void observe(CacheObserver observer);

  /** Undoes {@link #observe}. */
  void stopObserving(CacheObserver observer);
}
