package dev.keystamp.spi.follow;

import java.time.Duration;
import java.util.List;

/**
 * A cache as some JVM wants it followed. During a deploy, several can have the same name.
 *
 * @param oneClock whether it stays on one node of a cluster
 * @param fromModel whether a framework described it, so that no setting can mend a mapping
 * @param againAfter its {@code invalidate-again-after}, or zero
 */
public record FollowedCache(
    String name,
    boolean oneClock,
    boolean fromModel,
    Duration againAfter,
    List<Dependency> dependencies) {
  /** Copies the list. */
  public FollowedCache {
    dependencies = List.copyOf(dependencies);
  }
}
