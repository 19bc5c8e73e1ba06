package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.spi.follow.FeedStatus;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.inspect.Finding;
import dev.keystamp.spi.observe.Health;
import dev.keystamp.spi.observe.Monitor;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Whether every master answers and followed caches are served, in words that both lines of Boot
 * take.
 *
 * @param status a health status's code
 */
record Checkup(String status, Map<String, Object> details) {
  static Checkup of(KeystampCacheManager manager) {
    Health health = Monitor.of(manager).health();
    Map<String, Object> details = new LinkedHashMap<>();
    health
        .failure()
        .ifPresentOrElse(
            error -> details.put("error", error), () -> details.put("masters", health.masters()));
    Optional<FeedStatus> feed = Following.of(manager).status();
    feed.ifPresent(status -> details.put("follow", detailsOf(status)));
    boolean down = health.failure().isPresent() || feed.filter(FeedStatus::overdue).isPresent();
    return new Checkup(down ? "DOWN" : "UP", details);
  }

  private static Map<String, Object> detailsOf(FeedStatus feed) {
    return Map.of(
        "lagMillis",
        feed.lag().toMillis(),
        "missing",
        feed.missing(),
        "findings",
        feed.findings().stream().map(Finding::message).toList());
  }
}
