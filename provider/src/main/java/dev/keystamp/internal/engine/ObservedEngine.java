package dev.keystamp.internal.engine;

import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.ObservedCache;

/** Shows a cache to observers. */
record ObservedEngine(CacheEngine<?, ?> engine) implements ObservedCache {
  @Override
  public String name() {
    return engine.name();
  }

  @Override
  public CacheCounts counts() {
    return engine.statistics().counts();
  }

  @Override
  public boolean hasStatistics() {
    return engine.countsCalls();
  }

  @Override
  public long nearSize() {
    return engine.nearSize();
  }

  @Override
  public long pendingInvalidations() {
    return engine.pendingInvalidations();
  }

  @Override
  public void observe(CacheObserver observer) {
    engine.statistics().observe(observer);
    timeRoundTrips();
  }

  @Override
  public void stopObserving(CacheObserver observer) {
    engine.statistics().stopObserving(observer);
    timeRoundTrips();
  }

  private synchronized void timeRoundTrips() {
    Statistics statistics = engine.statistics();
    engine.store().roundTrips().timeWith(statistics.observed() ? statistics::roundTrip : null);
  }
}
