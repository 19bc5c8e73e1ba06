package dev.keystamp.micrometer;

import dev.keystamp.spi.follow.FeedStatus;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.observe.ManagerObserver;
import dev.keystamp.spi.observe.Monitor;
import dev.keystamp.spi.observe.ObservedCache;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Keeps one registry's meters in step with a manager's open caches. */
final class ManagerMeters implements ManagerObserver {
  private final MeterRegistry registry;
  private final Tags tags;
  private final Gauge breaker;
  private final Following following;
  private List<Gauge> feed = List.of();
  private final Map<String, CacheMeters> caches = new HashMap<>();

  ManagerMeters(MeterRegistry registry, Tags tags, Monitor monitor, Following following) {
    this.following = following;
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
    if (feed.isEmpty() && following.status().isPresent()) {
      feed =
          List.of(
              TimeGauge.builder(
                      "keystamp.follow.lag",
                      following,
                      TimeUnit.NANOSECONDS,
                      read(status -> status.lag().toNanos()))
                  .description(
                      "The age of the newest moment up to which the database's changes are applied")
                  .tags(tags)
                  .register(registry),
              Gauge.builder(
                      "keystamp.follow.missing", following, read(status -> status.missing().size()))
                  .description(
                      "The followed caches that miss because the feed does not vouch for them")
                  .tags(tags)
                  .register(registry));
    }
  }

  private static ToDoubleFunction<Following> read(ToDoubleFunction<FeedStatus> figure) {
    return following -> following.status().map(figure::applyAsDouble).orElse(Double.NaN);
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
    feed.forEach(registry::remove);
  }
}
