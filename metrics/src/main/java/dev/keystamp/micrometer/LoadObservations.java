package dev.keystamp.micrometer;

import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.OpenCaches;
import dev.keystamp.internal.engine.stats.Observer;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Runs each load in an observation, so that a trace shows it around the loader's own calls. */
final class LoadObservations implements OpenCaches.Watcher {
  private final ObservationRegistry registry;
  private final KeyValues tags;
  private final Map<CacheEngine<?, ?>, Observer> observers = new HashMap<>();

  LoadObservations(ObservationRegistry registry, Tags tags) {
    this.registry = registry;
    this.tags = KeyValues.of(tags, Tag::getKey, Tag::getValue);
  }

  @Override
  public void opened(CacheEngine<?, ?> engine) {
    KeyValues named = tags.and("cache", engine.name());
    Observer observer =
        new Observer() {
          @Override
          public <T> T load(int keys, Supplier<T> loader) {
            return Observation.createNotStarted("keystamp.load", registry)
                .contextualName("load " + engine.name())
                .lowCardinalityKeyValues(named)
                .highCardinalityKeyValue("keys", Integer.toString(keys))
                .observe(loader);
          }
        };
    observers.put(engine, observer);
    engine.observe(observer);
  }

  @Override
  public void closed(CacheEngine<?, ?> engine) {
    Observer observer = observers.remove(engine);
    if (observer != null) {
      engine.stopObserving(observer);
    }
  }

  @Override
  public void ended() {}
}
