package dev.keystamp.spi.observe;

import java.time.Duration;
import java.util.List;

/**
 * How one cache fares in one JVM. What is called recent covers the last one to two minutes.
 *
 * @param counts since the cache opened
 * @param recent the recent part of those
 * @param nearLease whether the near cache may serve now
 * @param largestWrite the size of the largest value that the JVM stored recently
 * @param verified how many hits the setting {@code verify} has compared since the cache opened
 * @param different how many of those differed from their source
 * @param hotKeys the keys that it has recently looked up most, hottest first
 * @param nearWaits whom its recent writes waited for, the longest total first
 */
public record CacheReport(
    String name,
    CacheCounts counts,
    CacheCounts recent,
    long nearSize,
    boolean nearLease,
    long pendingInvalidations,
    long largestWrite,
    long verified,
    long different,
    List<HotKey> hotKeys,
    List<NearWait> nearWaits) {

  /**
   * A key that is looked up often.
   *
   * @param key its text in Redis, cut short with an ellipsis after 200 characters
   * @param lookUps an estimate from a sample
   */
  public record HotKey(String key, long lookUps) {}

  /**
   * The writes for which one JVM's near cache was the last to answer.
   *
   * @param jvm that JVM's name
   */
  public record NearWait(String jvm, long writes, Duration total, Duration longest) {
    /** Adds other waits for the same JVM. */
    public NearWait plus(NearWait other) {
      return new NearWait(
          jvm,
          writes + other.writes,
          total.plus(other.total),
          longest.compareTo(other.longest) >= 0 ? longest : other.longest);
    }
  }
}
