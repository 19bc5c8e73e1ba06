package dev.keystamp.micrometer;

import dev.keystamp.spi.observe.ManagerObserver;
import dev.keystamp.spi.observe.Monitor;
import dev.keystamp.spi.observe.ObservedCache;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.Map;

/** Keeps one registry's meters in step with a manager's open caches. */
final class ManagerMeters implements ManagerObserver {
  private final MeterRegistry registry;
  private final Tags tags;
  private final Gauge breaker;
  private final Map<String, CacheMeters> caches = new HashMap<>();

  ManagerMeters(MeterRegistry registry, Tags tags, Monitor monitor) {
    this.registry = registry;
    this.tags = tags;
    this.breaker =
        Gauge.builder("keystamp.breaker.open", monitor, redis -> redis.breakerOpen() ? 1 : 0)
            .description("1 while the circuit breaker of any Redis node is open")
            .tags(tags)
            .register(registry);
  }

  @Override
  public void opened(ObservedCache cache) {
    caches
        .computeIfAbsent(cache.name(), name -> new CacheMeters(registry, tags.and("cache", name)))
        .attach(cache);
  }

  @Override
  public void closed(ObservedCache cache) {
    CacheMeters meters = caches.get(cache.name());
    if (meters != null) {
      meters.detach(cache);
      if (meters.unused()) {
        meters.remove();
        caches.remove(cache.name());
      }
    }
  }

  @Override
  public void ended() {
    registry.remove(breaker);
  }
}
