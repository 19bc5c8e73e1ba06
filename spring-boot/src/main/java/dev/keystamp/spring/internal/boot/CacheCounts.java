package dev.keystamp.spring.internal.boot;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.spi.observe.ManagerObserver;
import dev.keystamp.spi.observe.Monitor;
import dev.keystamp.spi.observe.ObservedCache;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * The meters that Boot gives a JCache, under the same names and tags. Boot binds only the caches
 * that exist at start-up; this follows them as they come and go.
 */
final class CacheCounts implements MeterBinder {
  private final Monitor monitor;

  CacheCounts(KeystampCacheManager manager) {
    this.monitor = Monitor.of(manager);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    monitor.observe(new Watcher(registry));
  }

  private static final class Watcher implements ManagerObserver {
    private final MeterRegistry registry;
    private final Map<ObservedCache, List<Meter>> meters = new HashMap<>();

    Watcher(MeterRegistry registry) {
      this.registry = registry;
    }

    @Override
    public void opened(ObservedCache cache) {
      if (!cache.hasStatistics()) {
        return;
      }
      Tags tags =
          Tags.of("cache", cache.name(), "name", cache.name(), "cache.manager", "cacheManager");
      meters.put(
          cache,
          List.of(
              count("cache.gets", tags.and("result", "hit"), cache, each -> each.counts().hits()),
              count(
                  "cache.gets", tags.and("result", "miss"), cache, each -> each.counts().misses()),
              count("cache.puts", tags, cache, each -> each.counts().puts()),
              count("cache.evictions", tags, cache, each -> 0),
              Gauge.builder("cache.removals", cache, each -> each.counts().removals())
                  .tags(tags)
                  .register(registry)));
    }

    private Meter count(
        String name, Tags tags, ObservedCache cache, ToDoubleFunction<ObservedCache> count) {
      return FunctionCounter.builder(name, cache, count).tags(tags).register(registry);
    }

    @Override
    public void closed(ObservedCache cache) {
      meters.getOrDefault(cache, List.of()).forEach(registry::remove);
      meters.remove(cache);
    }
  }
}
