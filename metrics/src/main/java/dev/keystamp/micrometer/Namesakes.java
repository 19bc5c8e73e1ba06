package dev.keystamp.micrometer;

import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.ObservedCache;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The open caches of one name, such as a JCache and a Hibernate region, which share meters. */
final class Namesakes {
  private final List<ObservedCache> open = new CopyOnWriteArrayList<>();
  private CacheCounts ofClosed = CacheCounts.NONE;

  void add(ObservedCache cache) {
    open.add(cache);
  }

  synchronized void remove(ObservedCache cache) {
    if (open.remove(cache)) {
      ofClosed = ofClosed.plus(cache.counts());
    }
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  Stream<ObservedCache> stream() {
    return open.stream();
  }

  /** They include the caches that have closed, since a counter must not go down. */
  synchronized CacheCounts counts() {
    return stream().map(ObservedCache::counts).reduce(ofClosed, CacheCounts::plus);
  }
}
