package dev.keystamp.micrometer;

import static java.util.Objects.requireNonNull;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.observe.Monitor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationRegistry;
import java.util.HashMap;
import java.util.Map;

/**
 * Publishes the meters named {@code keystamp.*} for all of a manager's caches and regions: hits,
 * misses and their causes, loads, waits, Redis latency and outages. A cache's meters appear when it
 * is created and go when it is closed. {@link StandardCacheMetrics} has {@code cache.gets} and its
 * kin.
 *
 * <pre>{@code
 * new KeystampMetrics(manager).bindTo(registry);
 * }</pre>
 */
public final class KeystampMetrics implements MeterBinder, AutoCloseable {
  private final Monitor monitor;
  private final Following following;
  private final Tags tags;
  private final LoadObservations observations;
  private final Map<MeterRegistry, ManagerMeters> bound = new HashMap<>();

  /** Creates a binder that makes no observations. */
  public KeystampMetrics(KeystampCacheManager manager) {
    this(manager, ObservationRegistry.NOOP);
  }

  /** Creates a binder that, once bound, also runs each load in an observation. */
  public KeystampMetrics(KeystampCacheManager manager, ObservationRegistry observations) {
    this(manager, observations, Tags.empty());
  }

  /**
   * Creates a binder whose meters and observations carry these tags too. Managers that share a
   * registry need tags that tell them apart.
   */
  public KeystampMetrics(
      KeystampCacheManager manager, ObservationRegistry observations, Iterable<Tag> tags) {
    this.monitor = Monitor.of(requireNonNull(manager, "manager"));
    this.following = Following.of(manager);
    this.tags = Tags.of(requireNonNull(tags, "tags"));
    this.observations =
        new LoadObservations(requireNonNull(observations, "observations"), this.tags);
  }

  /** Adds the meters to a registry. Binding to the same registry again changes nothing. */
  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    if (!bound.containsKey(requireNonNull(registry, "registry"))) {
      ManagerMeters meters = new ManagerMeters(registry, tags, monitor, following);
      bound.put(registry, meters);
      monitor.observe(observations);
      monitor.observe(meters);
    }
  }

  /** Removes the meters and stops measuring. Closing the manager does the same. */
  @Override
  public synchronized void close() {
    bound.values().forEach(monitor::stopObserving);
    bound.clear();
    monitor.stopObserving(observations);
  }
}
