package dev.keystamp.internal.engine.stats;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.management.CacheStatisticsMXBean;

/**
 * Counts this JVM's calls on one cache, and knows who hears of the rest. The plain counts always
 * run. JCache's statistics, with their times, run while they are on, and only they read a clock.
 */
public final class Statistics implements CacheStatisticsMXBean {
  private static final long UNTIMED = Long.MIN_VALUE;

  private final MonotonicClock clock;
  private final RecentActivity recent = new RecentActivity();
  private final ThreadCounter allHits = new ThreadCounter();
  private final LongAdder allMisses = new LongAdder();
  private final LongAdder allPuts = new LongAdder();
  private final LongAdder allRemovals = new LongAdder();
  private final List<CacheObserver> observers = new ArrayList<>();
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private final LongAdder puts = new LongAdder();
  private final LongAdder removals = new LongAdder();
  private final LongAdder getNanos = new LongAdder();
  private final LongAdder putNanos = new LongAdder();
  private final LongAdder removeNanos = new LongAdder();
  private volatile boolean enabled;
  private volatile CacheObserver observer = recent;

  public Statistics(MonotonicClock clock) {
    this.clock = clock;
  }

  /** Turns JCache's statistics on or off. */
  public void enable(boolean on) {
    enabled = on;
  }

  /** Lets one more observer hear of this cache. */
  public synchronized void observe(CacheObserver by) {
    observers.add(by);
    combineObservers();
  }

  /** Undoes {@link #observe}. */
  public synchronized void stopObserving(CacheObserver by) {
    observers.remove(by);
    combineObservers();
  }

  private void combineObservers() {
    observer = observers.stream().reduce(recent, BothObservers::new);
  }

  public synchronized boolean observed() {
    return !observers.isEmpty();
  }

  /** All observers as one. */
  public CacheObserver observer() {
    return observer;
  }

  /** The counts since the cache opened. */
  public CacheCounts counts() {
    return new CacheCounts(allHits.sum(), allMisses.sum(), allPuts.sum(), allRemovals.sum());
  }

  public RecentActivity recent() {
    return recent;
  }

  /** Notes which key a counted look-up was for. */
  public void lookedUp(RedisKey key) {
    recent.lookedUp(key);
  }

  public boolean enabled() {
    return enabled;
  }

  /** Begins a call that counts. The methods below take the result. */
  public long start() {
    return enabled ? clock.nanos() : UNTIMED;
  }

  public void read(int found, int missed, long start) {
    changed(found + missed, found, missed, 0, 0, start);
  }

  public void put(long start) {
    changed(1, 0, 0, 1, 0, start);
  }

  public void removed(long count, long start) {
    changed(count, 0, 0, 0, count, start);
  }

  /** Counts the changes of one call, which share its time. */
  public void changed(long changes, int found, int missed, int stored, long removed, long start) {
    if (changes == 0) {
      return;
    }
    allHits.add(found);
    add(allMisses, missed);
    add(allPuts, stored);
    add(allRemovals, removed);
    if (start != UNTIMED) {
      long share = (clock.nanos() - start) / changes;
      add(hits, found);
      add(misses, missed);
      add(puts, stored);
      add(removals, removed);
      add(getNanos, share * (found + missed));
      add(putNanos, share * stored);
      add(removeNanos, share * removed);
    }
  }

  private static void add(LongAdder counter, long amount) {
    if (amount != 0) {
      counter.add(amount);
    }
  }

  @Override
  public void clear() {
    List.of(hits, misses, puts, removals, getNanos, putNanos, removeNanos)
        .forEach(LongAdder::reset);
  }

  @Override
  public long getCacheHits() {
    return hits.sum();
  }

  @Override
  public float getCacheHitPercentage() {
    return ratio(100f * getCacheHits(), getCacheGets());
  }

  @Override
  public long getCacheMisses() {
    return misses.sum();
  }

  @Override
  public float getCacheMissPercentage() {
    return ratio(100f * getCacheMisses(), getCacheGets());
  }

  @Override
  public long getCacheGets() {
    return getCacheHits() + getCacheMisses();
  }

  @Override
  public long getCachePuts() {
    return puts.sum();
  }

  @Override
  public long getCacheRemovals() {
    return removals.sum();
  }

  /** Redis evicts without telling its clients, and a near cache's evictions lose no entry. */
  @Override
  public long getCacheEvictions() {
    return 0;
  }

  @Override
  public float getAverageGetTime() {
    return ratio(getNanos.floatValue() / 1000, getCacheGets());
  }

  @Override
  public float getAveragePutTime() {
    return ratio(putNanos.floatValue() / 1000, getCachePuts());
  }

  @Override
  public float getAverageRemoveTime() {
    return ratio(removeNanos.floatValue() / 1000, getCacheRemovals());
  }

  private static float ratio(float total, long count) {
    return count == 0 ? 0 : total / (float) count;
  }
}
