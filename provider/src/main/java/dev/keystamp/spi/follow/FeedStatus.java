package dev.keystamp.spi.follow;

import dev.keystamp.spi.inspect.Finding;
import java.time.Duration;
import java.util.List;

/**
 * How well the followed caches of one JVM are doing.
 *
 * @param lag the age of the newest moment up to which all changes are known to have been applied.
 *     Until there is one, it is the time since the first followed cache was opened.
 * @param missing the names of the caches that miss for that reason, sorted
 * @param overdue whether one of them has been open for longer than its {@code max-lag}, and so is
 *     not just starting
 * @param findings what the leader has to complain of
 */
public record FeedStatus(
    Duration lag, List<String> missing, boolean overdue, List<Finding> findings) {
  /** Whether every followed cache is being served. */
  public boolean up() {
    return missing.isEmpty();
  }
}
