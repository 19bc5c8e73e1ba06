package dev.keystamp.internal.engine;

import dev.keystamp.spi.observe.ManagerObserver;
import dev.keystamp.spi.observe.ObservedCache;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The open engines of a manager, and the observers that follow them. */
public final class OpenCaches {
  private static final Logger LOG = LoggerFactory.getLogger(OpenCaches.class);

  private final Map<CacheEngine<?, ?>, ObservedCache> open = new LinkedHashMap<>();
  private final Set<ManagerObserver> observers = new LinkedHashSet<>();
  private boolean managerClosed;

  OpenCaches() {}

  /** The engines that are open now. */
  public synchronized List<CacheEngine<?, ?>> all() {
    return List.copyOf(open.keySet());
  }

  synchronized void observe(ManagerObserver observer) {
    if (managerClosed) {
      observer.ended();
    } else if (observers.add(observer)) {
      open.values().forEach(observer::opened);
    }
  }

  synchronized void stopObserving(ManagerObserver observer) {
    if (observers.remove(observer)) {
      open.values().forEach(observer::closed);
      observer.ended();
    }
  }

  synchronized void add(CacheEngine<?, ?> engine) {
    ObservedCache cache = new ObservedEngine(engine);
    open.put(engine, cache);
    tell(observer -> observer.opened(cache));
  }

  synchronized void remove(CacheEngine<?, ?> engine) {
    ObservedCache cache = open.remove(engine);
    if (cache != null) {
      tell(observer -> observer.closed(cache));
    }
  }

  synchronized void close() {
    managerClosed = true;
    tell(this::stopObserving);
  }

  /** A cache works without its observers, so their failures are only logged. */
  private void tell(Consumer<ManagerObserver> news) {
    for (ManagerObserver observer : List.copyOf(observers)) {
      try {
        news.accept(observer);
      } catch (RuntimeException e) {
        LOG.warn("Could not update the metrics of a cache", e);
      }
    }
  }
}
