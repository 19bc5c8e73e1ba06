package dev.keystamp.spi.observe;

/**
 * Counts of calls, by JCache's rules for its statistics. They only grow: clearing the statistics
 * through JMX does not reset them.
 *
 * @param hits look-ups that found an entry, in the near cache or in Redis
 * @param misses look-ups that found none
 * @param puts entries written
 * @param removals entries removed; those of {@code removeAll()} only while statistics are on
 */
public record CacheCounts(long hits, long misses, long puts, long removals) {
  /** No calls. */
  public static final CacheCounts NONE = new CacheCounts(0, 0, 0, 0);

  /** Adds two sets of counts, such as those of two JVMs. */
  public CacheCounts plus(CacheCounts other) {
    return new CacheCounts(
        hits + other.hits, misses + other.misses, puts + other.puts, removals + other.removals);
  }

  /** The share of look-ups that were hits, from 0 to 1, or NaN if there were none. */
  public double hitRate() {
    return (double) hits / (double) (hits + misses);
  }
}
