package dev.keystamp.internal.engine.follow;

import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.follow.Progress;
import java.time.Duration;
import java.util.Set;

/** Until when one followed cache may be served in this JVM. */
final class LagBound {
  final FollowedCache cache;
  final Duration maxLag;

  /** The patterns that the key type gives, without which no proof counts. */
  final Set<KeyPattern> needed;

  final long openedAt;

  /** Only {@link FeedWatch} uses it, under its lock. */
  boolean warned;

  private volatile long until;

  LagBound(FollowedCache cache, Duration maxLag, Set<KeyPattern> needed, long now) {
    this.cache = cache;
    this.maxLag = maxLag;
    this.needed = needed;
    this.openedAt = now;
    this.until = now - maxLag.toNanos();
  }

  boolean holds(long nanos) {
    return until - nanos > 0;
  }

  /** Whether it misses, and not only because the cache has just been opened. */
  boolean isOverdue(long nanos) {
    return !holds(nanos) && nanos - openedAt > maxLag.toNanos();
  }

  /** Takes a proof for the moment at which the monotonic clock read this. */
  void prove(Progress progress, long provenAt) {
    boolean named = progress.caches().containsKey(cache) && progress.patterns().containsAll(needed);
    until = named ? provenAt + maxLag.toNanos() : openedAt - maxLag.toNanos();
  }
}
