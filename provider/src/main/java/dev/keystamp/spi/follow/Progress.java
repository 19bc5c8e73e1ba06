package dev.keystamp.spi.follow;

import dev.keystamp.spi.inspect.Finding;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a leader vouches for.
 *
 * @param time every change that was committed before this {@linkplain Feed.Demand#time time} has
 *     been applied to the caches
 * @param position where in the log a successor is to go on; empty if nowhere
 * @param caches the caches that this holds for, each with a mark of the follower's
 * @param patterns the keys that it holds for
 * @param findings what is wrong, and how to mend it
 */
public record Progress(
    long time,
    String position,
    Map<FollowedCache, String> caches,
    Set<KeyPattern> patterns,
    List<Finding> findings) {
  /** Before the first leader. */
  public static final Progress NONE = new Progress(0, "", Map.of(), Set.of(), List.of());

  /** The same promise, with other findings. */
  public Progress with(List<Finding> others) {
    return new Progress(time, position, caches, patterns, others);
  }
}
