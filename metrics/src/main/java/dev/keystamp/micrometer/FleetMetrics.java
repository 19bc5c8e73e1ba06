package dev.keystamp.micrometer;

import static java.util.Objects.requireNonNull;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheReport;
import dev.keystamp.spi.observe.Fleet;
import dev.keystamp.spi.observe.Monitor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.MultiGauge.Row;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.util.NamedThreadFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.cache.CacheException;

/**
 * Publishes figures for all JVMs that share a manager's prefix: the hit rate of each cache, and
 * whose near cache slows writes. Every JVM answers each of its questions, so bind it in one or a
 * few of them. While Redis is away, its gauges are gone.
 *
 * <pre>{@code
 * new FleetMetrics(manager).bindTo(registry);
 * }</pre>
 */
public final class FleetMetrics implements MeterBinder, AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(4);

  private record Family(MultiGauge gauges, Function<Fleet, List<Row<?>>> rows) {}

  private final KeystampCacheManager manager;
  private final Duration pause;
  private final List<Family> families = new ArrayList<>();
  private final ScheduledExecutorService asker =
      Executors.newSingleThreadScheduledExecutor(new NamedThreadFactory("keystamp-fleet-metrics"));

  /** Creates a binder that asks every 30 seconds. */
  public FleetMetrics(KeystampCacheManager manager) {
    this(manager, Duration.ofSeconds(30));
  }

  /** Creates a binder that pauses this long between its questions. */
  public FleetMetrics(KeystampCacheManager manager, Duration pause) {
    if (pause.toMillis() <= 0) {
      throw new IllegalArgumentException("The pause must be positive, but is " + pause);
    }
    this.manager = requireNonNull(manager, "manager");
    this.pause = pause;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Only closing ends the task.
  public synchronized void bindTo(MeterRegistry registry) {
    if (asker.isShutdown()) {
      throw new IllegalStateException("This binder is closed");
    }
    if (families.isEmpty()) {
      asker.scheduleWithFixedDelay(this::refresh, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
    }
    add(registry, "jvms", "Managers on the roster", FleetMetrics::jvms);
    add(registry, "hit.ratio", "The share of recent look-ups that hit", FleetMetrics::hitRatios);
    add(
        registry,
        "different",
        "Verified hits that differed from their source",
        FleetMetrics::differences);
    add(registry, "near.wait", "Seconds that recent writes waited for a JVM", FleetMetrics::waits);
  }

  private void add(
      MeterRegistry registry, String name, String description, Function<Fleet, List<Row<?>>> rows) {
    families.add(
        new Family(
            MultiGauge.builder("keystamp.fleet." + name)
                .description(description)
                .register(registry),
            rows));
  }

  private static List<Row<?>> jvms(Fleet fleet) {
    return List.of(
        Row.of(Tags.of("state", "answering"), fleet.jvms().size()),
        Row.of(Tags.of("state", "silent"), fleet.silent().size()));
  }

  private static List<Row<?>> hitRatios(Fleet fleet) {
    List<Row<?>> rows = new ArrayList<>();
    fleet
        .recentCounts()
        .forEach(
            (String cache, CacheCounts counts) ->
                rows.add(Row.of(Tags.of("cache", cache), counts.hitRate())));
    return rows;
  }

  private static List<Row<?>> differences(Fleet fleet) {
    return fleet.recentCounts().keySet().stream()
        .<Row<?>>map(
            cache ->
                Row.of(
                    Tags.of("cache", cache),
                    fleet.reportsOf(cache).stream().mapToLong(CacheReport::different).sum()))
        .toList();
  }

  private static List<Row<?>> waits(Fleet fleet) {
    return fleet.nearWaits().stream()
        .<Row<?>>map(wait -> Row.of(Tags.of("jvm", wait.jvm()), wait.total().toNanos() / 1e9))
        .toList();
  }

  private void refresh() {
    if (manager.isClosed()) {
      close();
      return;
    }
    try {
      show(Optional.of(Monitor.of(manager).fleet(PATIENCE)));
    } catch (CacheException | IllegalStateException e) {
      show(Optional.empty());
    }
  }

  private synchronized void show(Optional<Fleet> fleet) {
    for (Family family : families) {
      family.gauges.register(fleet.map(family.rows).orElse(List.of()), true);
    }
  }

  /** Removes the gauges and stops asking. After the manager has closed, that happens by itself. */
  @Override
  public synchronized void close() {
    asker.shutdownNow();
    show(Optional.empty());
    families.clear();
  }
}
