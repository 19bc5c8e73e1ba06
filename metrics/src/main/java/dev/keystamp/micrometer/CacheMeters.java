package dev.keystamp.micrometer;

import static java.util.Objects.requireNonNull;

import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.CacheReport;
import dev.keystamp.spi.observe.MissCause;
import dev.keystamp.spi.observe.ObservedCache;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** The meters of one cache name. A Hibernate region and a cache of one name share them. */
final class CacheMeters implements CacheObserver {
  /** JVMs come and go under new names, and a registry keeps every tag that it has seen. */
  private static final int NAMED_JVMS = 50;

  /** One timer for each way in which something can end. */
  private record Timers(Timer success, Timer failure) {
    Timer of(boolean failed) {
      return failed ? failure : success;
    }
  }

  private final MeterRegistry registry;
  private final Tags tags;
  private final List<Meter> meters = new CopyOnWriteArrayList<>();
  private final Namesakes caches = new Namesakes();
  private final Counter nearHits;
  private final Counter loadedKeys;
  private final Counter refusedFills;
  private final Counter failedFills;
  private final Counter staleServes;
  private final Counter droppedEvents;
  private final Map<Undecodable, Counter> undecodable = new EnumMap<>(Undecodable.class);
  private final Map<MissCause, Counter> misses = new ConcurrentHashMap<>();
  private final Counter verifiedSame;
  private final Counter verifiedDifferent;
  private final Map<String, Timer> nearWaits = new ConcurrentHashMap<>();
  private final Timer leaseWaits;
  private final Timers loads;
  private final Map<RoundTrip, Timers> roundTrips = new EnumMap<>(RoundTrip.class);

  CacheMeters(MeterRegistry registry, Tags tags) {
    this.registry = registry;
    this.tags = tags;
    lookUps("hit", CacheCounts::hits);
    lookUps("miss", CacheCounts::misses);
    verifiedSame = counter("verified", "Hits that were loaded again", "result", "same");
    verifiedDifferent = counter("verified", "Hits that were loaded again", "result", "different");
    failedFills = counter("fills.failed", "Loaded values that could not be stored");
    nearHits = counter("near.hits", "Reads answered from this JVM's memory");
    loadedKeys = counter("loads.keys", "Keys that loaders were asked for");
    refusedFills = counter("fills.refused", "Loaded values that a write may have overtaken");
    staleServes = counter("stale.serves", "Values served past their freshness or their life");
    droppedEvents = counter("events.dropped", "Events that did not fit in a listener's queue");
    for (Undecodable cause : Undecodable.values()) {
      undecodable.put(
          cause, counter("undecodable", "Entries that could not be decoded", "cause", word(cause)));
    }
    leaseWaits =
        timer("lease.waits", "Waits for keys that others were loading or changing", Tags.empty());
    loads = timers("loads", "Calls of loaders");
    for (RoundTrip kind : RoundTrip.values()) {
      roundTrips.put(kind, timers("redis.calls", "Round trips to Redis", "operation", word(kind)));
    }
    gauge(
        "near.lease",
        "1 while the near cache may serve",
        cache -> cache.report().nearLease() ? 1 : 0);
    largest(
        "keys.hottest", "The hottest key's share of recent look-ups", CacheMeters::hottestShare);
    largest(
        "values.largest",
        "Bytes of the largest value stored recently",
        report -> (double) report.largestWrite());
    gauge("near.size", "Entries in the near cache", ObservedCache::nearSize);
    gauge(
        "invalidations.pending",
        "Invalidations that wait for Redis to come back",
        ObservedCache::pendingInvalidations);
  }

  private static double hottestShare(CacheReport report) {
    double all = (double) Math.max(1, report.recent().hits() + report.recent().misses());
    return report.hotKeys().isEmpty()
        ? 0
        : Math.min(1, (double) report.hotKeys().get(0).lookUps() / all);
  }

  private void lookUps(String result, ToLongFunction<CacheCounts> count) {
    meters.add(
        FunctionCounter.builder(
                "keystamp.gets", caches, all -> (double) count.applyAsLong(all.counts()))
            .description("Look-ups")
            .tags(tags.and("result", result))
            .register(registry));
  }

  private void largest(String name, String description, ToDoubleFunction<CacheReport> reading) {
    gaugeOf(
        name,
        description,
        () -> caches.stream().map(ObservedCache::report).mapToDouble(reading).max().orElse(0));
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

  private Timer timer(String name, String description, Tags more) {
    return kept(
        Timer.builder("keystamp." + name)
            .description(description)
            .tags(tags.and(more))
            .register(registry));
  }

  private Timers timers(String name, String description, String... more) {
    Tags both = Tags.of(more);
    return new Timers(
        timer(name, description, both.and("result", "success")),
        timer(name, description, both.and("result", "failure")));
  }

  private void gauge(String name, String description, ToLongFunction<ObservedCache> reading) {
    gaugeOf(name, description, () -> caches.stream().mapToLong(reading).sum());
  }

  private void gaugeOf(String name, String description, Supplier<Number> reading) {
    meters.add(
        Gauge.builder("keystamp." + name, reading)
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
  public void failedFill() {
    failedFills.increment();
  }

  @Override
  public void missed(MissCause cause) {
    misses
        .computeIfAbsent(
            cause, first -> counter("misses", "Look-ups that found no entry", "cause", word(first)))
        .increment();
  }

  @Override
  public void verified(boolean differed) {
    (differed ? verifiedDifferent : verifiedSame).increment();
  }

  @Override
  public void waitedForNearCaches(String slowest, long nanos) {
    boolean named = nearWaits.size() < NAMED_JVMS || nearWaits.containsKey(slowest);
    nearWaits
        .computeIfAbsent(
            named ? slowest : "other",
            jvm ->
                timer(
                    "near.waits",
                    "Waits of writes for other JVMs' near caches",
                    Tags.of("jvm", jvm)))
        .record(nanos, TimeUnit.NANOSECONDS);
  }

  @Override
  public void waitedForLease(long nanos) {
    leaseWaits.record(nanos, TimeUnit.NANOSECONDS);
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
