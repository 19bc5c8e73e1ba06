package dev.keystamp.micrometer;

import static java.util.Objects.requireNonNull;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.spi.observe.CacheCounts;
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
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Publishes {@code cache.gets}, {@code cache.puts}, {@code cache.removals} and {@code
 * cache.evictions}, as Micrometer's {@code JCacheMetrics} does for one JCache. It covers
 * Hibernate's regions and all caches whose settings turn statistics on, and follows them as they
 * come and go.
 *
 * <pre>{@code
 * new StandardCacheMetrics(manager).bindTo(registry);
 * }</pre>
 */
public final class StandardCacheMetrics implements MeterBinder, AutoCloseable {
  private final Monitor monitor;
  private final Function<String, Tags> tagsOfCache;
  private final Map<MeterRegistry, ManagerObserver> bound = new HashMap<>();

  /** Creates a binder whose meters have the tag {@code cache}. */
  public StandardCacheMetrics(KeystampCacheManager manager) {
    this(manager, name -> Tags.empty());
  }

  /** Creates a binder whose meters also have the tags that a function gives for a cache's name. */
  public StandardCacheMetrics(KeystampCacheManager manager, Function<String, Tags> tagsOfCache) {
    this.monitor = Monitor.of(requireNonNull(manager, "manager"));
    this.tagsOfCache = requireNonNull(tagsOfCache, "tagsOfCache");
  }

  /** Adds the meters to a registry. Binding to the same registry again changes nothing. */
  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    monitor.observe(bound.computeIfAbsent(requireNonNull(registry, "registry"), Follower::new));
  }

  /** Removes the meters. Closing the manager does the same. */
  @Override
  public synchronized void close() {
    bound.values().forEach(monitor::stopObserving);
    bound.clear();
  }

  private record Metered(Namesakes caches, List<Meter> meters) {}

  private final class Follower implements ManagerObserver {
    private final MeterRegistry registry;
    private final Map<String, Metered> byName = new HashMap<>();

    Follower(MeterRegistry registry) {
      this.registry = registry;
    }

    @Override
    public void opened(ObservedCache cache) {
      if (cache.hasStatistics()) {
        byName.computeIfAbsent(cache.name(), this::register).caches.add(cache);
      }
    }

    private Metered register(String name) {
      Namesakes caches = new Namesakes();
      Tags tags = tagsOfCache.apply(name).and("cache", name);
      return new Metered(
          caches,
          List.of(
              count("cache.gets", tags.and("result", "hit"), caches, CacheCounts::hits),
              count("cache.gets", tags.and("result", "miss"), caches, CacheCounts::misses),
              count("cache.puts", tags, caches, CacheCounts::puts),
              // Redis evicts without telling its clients.
              count("cache.evictions", tags, caches, counts -> 0),
              Gauge.builder("cache.removals", () -> caches.counts().removals())
                  .tags(tags)
                  .register(registry)));
    }

    private Meter count(String name, Tags tags, Namesakes of, ToLongFunction<CacheCounts> count) {
      return FunctionCounter.builder(name, of, all -> (double) count.applyAsLong(all.counts()))
          .tags(tags)
          .register(registry);
    }

    @Override
    public void closed(ObservedCache cache) {
      Metered metered = byName.get(cache.name());
      if (metered != null) {
        metered.caches.remove(cache);
        if (metered.caches.isEmpty()) {
          metered.meters.forEach(registry::remove);
          byName.remove(cache.name());
        }
      }
    }
  }
}
