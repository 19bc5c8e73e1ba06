package dev.keystamp.internal.engine.stats;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import javax.cache.management.CacheStatisticsMXBean;

/** JCache's counts for this JVM's calls. While they are off, no clock is read for them. */
public final class Statistics implements CacheStatisticsMXBean {
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private final LongAdder puts = new LongAdder();
  private final LongAdder removals = new LongAdder();
  private final LongAdder getNanos = new LongAdder();
  private final LongAdder putNanos = new LongAdder();
  private final LongAdder removeNanos = new LongAdder();
  private volatile boolean enabled;
  private volatile Observer observer = Observer.NONE;

  /** Turns counting on or off. */
  public void enable(boolean on) {
    enabled = on;
  }

  /** Sets who hears of the rest. */
  public void observe(Observer by) {
    observer = by;
  }

  public Observer observer() {
    return observer;
  }

  public boolean enabled() {
    return enabled;
  }

  /** The time at which a call starts, or 0 if it is not counted. */
  public long start() {
    return enabled ? System.nanoTime() : 0;
  }

  public void read(int found, int missed, long start) {
    if (start != 0) {
      add(hits, found);
      add(misses, missed);
      getNanos.add(System.nanoTime() - start);
    }
  }

  public void put(long start) {
    if (start != 0) {
      puts.increment();
      putNanos.add(System.nanoTime() - start);
    }
  }

  public void removed(long count, long start) {
    if (start != 0 && count > 0) {
      removals.add(count);
      removeNanos.add(System.nanoTime() - start);
    }
  }

  /** Counts the changes of one call, which share its time. */
  public void changed(int changes, int found, int missed, int stored, int removed, long start) {
    long share = (System.nanoTime() - start) / changes;
    add(hits, found);
    add(misses, missed);
    add(puts, stored);
    add(removals, removed);
    getNanos.add(share * (found + missed));
    putNanos.add(share * stored);
    removeNanos.add(share * removed);
  }

  private static void add(LongAdder counter, int amount) {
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
