package dev.keystamp.micrometer;

import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.ManagerObserver;
import dev.keystamp.spi.observe.ObservedCache;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Runs each load in an observation, so that a trace shows it around the loader's own calls. */
final class LoadObservations implements ManagerObserver {
  private final ObservationRegistry registry;
  private final KeyValues tags;
  private final Map<ObservedCache, CacheObserver> observers = new HashMap<>();

  LoadObservations(ObservationRegistry registry, Tags tags) {
    this.registry = registry;
    this.tags = KeyValues.of(tags, Tag::getKey, Tag::getValue);
  }

  @Override
  public void opened(ObservedCache cache) {
    KeyValues named = tags.and("cache", cache.name());
    CacheObserver observer =
        new CacheObserver() {
          @Override
          public <T> T load(int keys, Supplier<T> loader) {
            return Observation.createNotStarted("keystamp.load", registry)
                .contextualName("load " + cache.name())
                .lowCardinalityKeyValues(named)
                .highCardinalityKeyValue("keys", Integer.toString(keys))
                .observe(loader);
          }
        };
    observers.put(cache, observer);
    cache.observe(observer);
  }

  @Override
  public void closed(ObservedCache cache) {
    CacheObserver observer = observers.remove(cache);
    if (observer != null) {
      cache.stopObserving(observer);
    }
  }
}
