package dev.keystamp.internal.engine;

import dev.keystamp.internal.engine.stats.RecentActivity;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.CacheReport;
import dev.keystamp.spi.observe.ObservedCache;
import java.util.List;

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
  public CacheReport report() {
    RecentActivity recent = engine.statistics().recent();
    CacheCounts counts = counts();
    return new CacheReport(
        name(),
        counts,
        recent.recentPart(counts),
        nearSize(),
        engine.nearLeaseHeld(),
        pendingInvalidations(),
        largestWrite(),
        recent.verifiedHits(),
        recent.differentHits(),
        recent.hotKeys(),
        recent.nearWaits());
  }

  /** Forgets what is no longer recent. */
  void endPeriod() {
    largestWrite();
    engine.statistics().recent().endPeriod(counts());
  }

  private long largestWrite() {
    Store store = engine.store();
    List<Partition> known = store.opened() ? store.partitions() : List.of();
    int latest = known.stream().mapToInt(each -> each.changes().takeLargestValue()).max().orElse(0);
    return engine.statistics().recent().largestWrite(latest);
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
    engine
        .store()
        .roundTrips()
        .timeWith(statistics.observed() ? statistics.observer()::roundTrip : null);
  }
}
