package dev.keystamp.micrometer;

import static java.util.Objects.requireNonNull;

import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.ObservedCache;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** The meters of one cache name. A Hibernate region and a cache of one name share them. */
final class CacheMeters implements CacheObserver {
  /** One timer for each way in which something can end. */
  private record Timers(Timer success, Timer failure) {
    Timer of(boolean failed) {
      return failed ? failure : success;
    }
  }

  private final MeterRegistry registry;
  private final Tags tags;
  private final List<Meter> meters = new ArrayList<>();
  private final List<ObservedCache> caches = new CopyOnWriteArrayList<>();
  private final Counter nearHits;
  private final Counter loadedKeys;
  private final Counter refusedFills;
  private final Counter staleServes;
  private final Counter droppedEvents;
  private final Map<Undecodable, Counter> undecodable = new EnumMap<>(Undecodable.class);
  private final Timers loads;
  private final Map<RoundTrip, Timers> roundTrips = new EnumMap<>(RoundTrip.class);

  CacheMeters(MeterRegistry registry, Tags tags) {
    this.registry = registry;
    this.tags = tags;
    nearHits = counter("near.hits", "Reads answered from this JVM's memory");
    loadedKeys = counter("loads.keys", "Keys that loaders were asked for");
    refusedFills = counter("fills.refused", "Loaded values that a write may have overtaken");
    staleServes = counter("stale.serves", "Values served past their freshness or their life");
    droppedEvents = counter("events.dropped", "Events that did not fit in a listener's queue");
    for (Undecodable cause : Undecodable.values()) {
      undecodable.put(
          cause, counter("undecodable", "Entries that could not be decoded", "cause", word(cause)));
    }
    loads = timers("loads", "Calls of loaders");
    for (RoundTrip kind : RoundTrip.values()) {
      roundTrips.put(kind, timers("redis.calls", "Round trips to Redis", "operation", word(kind)));
    }
    gauge("near.size", "Entries in the near cache", ObservedCache::nearSize);
    gauge(
        "invalidations.pending",
        "Invalidations that wait for Redis to come back",
        ObservedCache::pendingInvalidations);
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private Counter counter(String name, String description, String... more) {
    return kept(
        Counter.builder("keystamp." + name)
            .description(description)
            .tags(tags.and(more))
            .register(registry));
  }

  private Timers timers(String name, String description, String... more) {
    Timer.Builder timer =
        Timer.builder("keystamp." + name).description(description).tags(tags.and(more));
    return new Timers(
        kept(timer.tag("result", "success").register(registry)),
        kept(timer.tag("result", "failure").register(registry)));
  }

  private void gauge(String name, String description, ToLongFunction<ObservedCache> reading) {
    meters.add(
        Gauge.builder("keystamp." + name, () -> caches.stream().mapToLong(reading).sum())
            .description(description)
            .tags(tags)
            .register(registry));
  }

  private <M extends Meter> M kept(M meter) {
    meters.add(meter);
    return meter;
  }

  void attach(ObservedCache cache) {
    caches.add(cache);
    cache.observe(this);
  }

  void detach(ObservedCache cache) {
    cache.stopObserving(this);
    caches.remove(cache);
  }

  boolean unused() {
    return caches.isEmpty();
  }

  void remove() {
    meters.forEach(registry::remove);
  }

  @Override
  public void nearHit() {
    nearHits.increment();
  }

  @Override
  public <T> T load(int keys, Supplier<T> loader) {
    loadedKeys.increment(keys);
    Timer.Sample sample = Timer.start(registry);
    boolean failed = true;
    try {
      T loaded = loader.get();
      failed = false;
      return loaded;
    } finally {
      sample.stop(loads.of(failed));
    }
  }

  @Override
  public void refusedFill() {
    refusedFills.increment();
  }

  @Override
  public void staleServe() {
    staleServes.increment();
  }

  @Override
  public void undecodable(Undecodable reason) {
    requireNonNull(undecodable.get(reason)).increment();
  }

  @Override
  public void droppedEvent() {
    droppedEvents.increment();
  }

  @Override
  public void roundTrip(RoundTrip kind, boolean failed, long nanos) {
    requireNonNull(roundTrips.get(kind)).of(failed).record(nanos, TimeUnit.NANOSECONDS);
  }
}
