package dev.keystamp.micrometer;

import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.OpenCaches;
import dev.keystamp.internal.transport.Transport;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.Map;

/** Keeps one registry's meters in step with a manager's open caches. */
final class ManagerMeters implements OpenCaches.Watcher {
  private final MeterRegistry registry;
  private final Tags tags;
  private final Gauge breaker;
  private final Map<String, CacheMeters> caches = new HashMap<>();

  ManagerMeters(MeterRegistry registry, Tags tags, Transport transport) {
    this.registry = registry;
    this.tags = tags;
    this.breaker =
        Gauge.builder("keystamp.breaker.open", transport, redis -> redis.breakerOpen() ? 1 : 0)
            .description("1 while the circuit breaker of any Redis node is open")
            .tags(tags)
            .register(registry);
  }

  @Override
  public void opened(CacheEngine<?, ?> engine) {
    caches
        .computeIfAbsent(engine.name(), name -> new CacheMeters(registry, tags.and("cache", name)))
        .attach(engine);
  }

  @Override
  public void closed(CacheEngine<?, ?> engine) {
    CacheMeters meters = caches.get(engine.name());
    if (meters != null) {
      meters.detach(engine);
      if (meters.unused()) {
        meters.remove();
        caches.remove(engine.name());
      }
    }
  }

  @Override
  public void ended() {
    registry.remove(breaker);
  }
}
