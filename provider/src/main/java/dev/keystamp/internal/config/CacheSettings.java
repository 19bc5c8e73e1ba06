package dev.keystamp.internal.config;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The frozen settings of one cache. {@code docs/reference/settings.md} describes each.
 *
 * @param ttl {@code ttl}: life after each write, where the configuration has no expiry policy
 * @param tti {@code tti}: life after each write or read; excludes {@code ttl}
 * @param ttlJitter {@code ttl-jitter}: the share, from 0 to 0.5, by which a life may be shortened
 * @param loadTtl {@code load.ttl}: life of a loaded entry that would have no end; null for none
 * @param absentTtl {@code load.absent-ttl}: how long a missing row is remembered; zero for never
 * @param loadWait {@code load.wait}: how long to wait for another caller's load
 * @param freshFor {@code fresh-for}: the age past which a hit starts a refresh
 * @param staleIfError {@code stale-if-error}: how long after expiry a value covers a failed load
 * @param secondInvalidation {@code invalidate-again-after}: delay of a second invalidation
 * @param fillsAfterMiss {@code put-after-miss}: true for {@code fill}, false for {@code write}
 * @param verify {@code verify}: the share of hits, from 0 to 1, that are loaded again
 * @param lease {@code lease.time}: how long a silent holder keeps an entry's lease
 * @param leaseWait {@code lease.wait}: how long an operation waits for an entry's lease
 * @param schema {@code schema}: entries written under another one are misses; empty for none
 * @param onOutage {@code on-outage}
 * @param keepsAfterFailover {@code after-failover}: true for {@code keep}, false for {@code clear}
 * @param follow the tables that it names, and {@code max-lag}
 * @param statistics {@code statistics}: turns JCache statistics on
 * @param management {@code management}: turns the JCache configuration bean on
 * @param nearMaxEntries {@code near.max-entries}: zero for no near cache
 * @param nearMaxBytes {@code near.max-bytes}: zero for no bound
 * @param nearEventual {@code near.consistency}: true for {@code eventual}, false for {@code strict}
 * @param compressAbove {@code compress-above}: the size in bytes above which values are compressed
 * @param allowedClasses {@code allowed-classes}: if not empty, the only classes to decode
 */
public record CacheSettings(
    @Nullable Duration ttl,
    @Nullable Duration tti,
    double ttlJitter,
    @Nullable Duration loadTtl,
    Duration absentTtl,
    Duration loadWait,
    @Nullable Duration freshFor,
    Duration staleIfError,
    @Nullable Duration secondInvalidation,
    boolean fillsAfterMiss,
    double verify,
    Duration lease,
    Duration leaseWait,
    String schema,
    OnOutage onOutage,
    boolean keepsAfterFailover,
    FollowSettings follow,
    boolean statistics,
    boolean management,
    long nearMaxEntries,
    long nearMaxBytes,
    boolean nearEventual,
    int compressAbove,
    List<String> allowedClasses) {

  /** What calls do while Redis is away. */
  public enum OnOutage {
    /** Reads miss and writes throw. */
    MISS,
    /** Reads miss, blind writes return and conditional ones throw. */
    CONTINUE,
    /** Everything throws. */
    THROW
  }
}
