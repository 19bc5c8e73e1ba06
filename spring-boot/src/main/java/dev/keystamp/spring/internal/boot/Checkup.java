package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.spi.observe.Health;
import dev.keystamp.spi.observe.Monitor;
import java.util.Map;

/**
 * Whether every master answers, in words that both lines of Boot take.
 *
 * @param status a health status's code
 */
record Checkup(String status, Map<String, Object> details) {
  static Checkup of(KeystampCacheManager manager) {
    Health health = Monitor.of(manager).health();
    return health
        .failure()
        .map(error -> new Checkup("DOWN", Map.of("error", error)))
        .orElseGet(() -> new Checkup("UP", Map.of("masters", health.masters())));
  }
}
