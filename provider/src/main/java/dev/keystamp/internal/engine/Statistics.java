package dev.keystamp.internal.engine;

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

  Observer observer() {
    return observer;
  }

  boolean enabled() {
    return enabled;
  }

  /** The time at which a call starts, or 0 if it is not counted. */
  long start() {
    return enabled ? System.nanoTime() : 0;
  }

  void read(int found, int missed, long start) {
    if (start != 0) {
      add(hits, found);
      add(misses, missed);
      getNanos.add(System.nanoTime() - start);
    }
  }

  void put(long start) {
    if (start != 0) {
      puts.increment();
      putNanos.add(System.nanoTime() - start);
    }
  }

  void removed(long count, long start) {
    if (start != 0 && count > 0) {
      removals.add(count);
      removeNanos.add(System.nanoTime() - start);
    }
  }

  void record(List<? extends Outcome<?>> outcomes, long start) {
    if (start == 0 || outcomes.isEmpty()) {
      return;
    }
    long share = (System.nanoTime() - start) / outcomes.size();
    for (Outcome<?> outcome : outcomes) {
      if (outcome.lookedUp()) {
        (outcome.existed() ? hits : misses).increment();
        getNanos.add(share);
      }
      if (outcome.effect() == Outcome.Effect.PUT) {
        puts.increment();
        putNanos.add(share);
      } else if (outcome.effect() == Outcome.Effect.REMOVED) {
        removals.increment();
        removeNanos.add(share);
      }
    }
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
