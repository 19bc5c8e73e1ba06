package dev.keystamp.spring.internal;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.OpenCaches;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.jcache.RedisCacheManager;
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
  private final RedisCacheManager manager;

  CacheCounts(KeystampCacheManager manager) {
    this.manager = manager.unwrap(RedisCacheManager.class);
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    manager.host().engines().watch(new Watcher(registry));
  }

  private static final class Watcher implements OpenCaches.Watcher {
    private final MeterRegistry registry;
    private final Map<CacheEngine<?, ?>, List<Meter>> meters = new HashMap<>();

    Watcher(MeterRegistry registry) {
      this.registry = registry;
    }

    @Override
    public void opened(CacheEngine<?, ?> engine) {
      if (!engine.countsCalls()) {
        return;
      }
      Statistics counts = engine.statistics();
      Tags tags =
          Tags.of("cache", engine.name(), "name", engine.name(), "cache.manager", "cacheManager");
      meters.put(
          engine,
          List.of(
              count("cache.gets", tags.and("result", "hit"), counts, Statistics::getCacheHits),
              count("cache.gets", tags.and("result", "miss"), counts, Statistics::getCacheMisses),
              count("cache.puts", tags, counts, Statistics::getCachePuts),
              count("cache.evictions", tags, counts, Statistics::getCacheEvictions),
              Gauge.builder("cache.removals", counts, Statistics::getCacheRemovals)
                  .tags(tags)
                  .register(registry)));
    }

    private Meter count(
        String name, Tags tags, Statistics counts, ToDoubleFunction<Statistics> count) {
      return FunctionCounter.builder(name, counts, count).tags(tags).register(registry);
    }

    @Override
    public void closed(CacheEngine<?, ?> engine) {
      meters.getOrDefault(engine, List.of()).forEach(registry::remove);
      meters.remove(engine);
    }

    @Override
    public void ended() {}
  }
}
