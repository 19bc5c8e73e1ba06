package dev.keystamp.internal.engine.stats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.CacheReport.HotKey;
import dev.keystamp.spi.observe.CacheReport.NearWait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * What a cache has done in the current period and in the one before it. Whoever owns the clock
 * {@linkplain #endPeriod ends} a period once a minute.
 */
public final class RecentActivity implements CacheObserver {
  /** A period begins by drawing one look-up in so many. */
  private static final int FIRST_INTERVAL = 16;

  /** After each so many draws it draws half as often, so a busy cache pays next to nothing. */
  private static final int DRAWS_TO_HALVE = 1024;

  private static final int KEYS_REPORTED = 20;
  private static final int KEY_CHARACTERS = 200;

  /** A key that was drawn less often may have been drawn by chance. */
  private static final int FEWEST_DRAWS = 3;

  private static final class Period {
    final CacheCounts atStart;
    final HotKeys keys = new HotKeys();
    final Map<String, NearWait> waits = new HashMap<>();
    long largestWrite;
    int draws;
    int interval = FIRST_INTERVAL;

    Period(CacheCounts atStart) {
      this.atStart = atStart;
    }
  }

  private final LongAdder verified = new LongAdder();
  private final LongAdder different = new LongAdder();
  private final ReentrantLock lock = new ReentrantLock();
  private Period previous = new Period(CacheCounts.NONE);
  private Period current = new Period(CacheCounts.NONE);

  /** The current period's. It is read without the lock, since an old value only skews one draw. */
  private int interval = FIRST_INTERVAL;

  RecentActivity() {}

  /** Draws a sample of the look-ups. It is on the path of a near hit, and never waits. */
  void lookedUp(RedisKey key) {
    if ((ThreadLocalRandom.current().nextInt() & (interval - 1)) == 0) {
      draw(key);
    }
  }

  private void draw(RedisKey key) {
    if (key.partition().holdsEntry(key.bytes().array()) && lock.tryLock()) {
      try {
        current.keys.add(key, current.interval);
        if (++current.draws % DRAWS_TO_HALVE == 0 && current.interval < 1 << 30) {
          current.interval *= 2;
          interval = current.interval;
        }
      } finally {
        lock.unlock();
      }
    }
  }

  @Override
  public void waitedForNearCaches(String slowest, long nanos) {
    Duration time = Duration.ofNanos(nanos);
    locked(
        () -> current.waits.merge(slowest, new NearWait(slowest, 1, time, time), NearWait::plus));
  }

  @Override
  public void verified(boolean differed) {
    verified.increment();
    different.add(differed ? 1 : 0);
  }

  /** How many hits were compared with their source since the cache opened. */
  public long verifiedHits() {
    return verified.sum();
  }

  /** How many of those differed. */
  public long differentHits() {
    return different.sum();
  }

  /** Takes in the largest write that is not yet known here, and returns the largest of all. */
  public long largestWrite(long latest) {
    return locked(
        () -> {
          current.largestWrite = Math.max(current.largestWrite, latest);
          return Math.max(previous.largestWrite, current.largestWrite);
        });
  }

  /** Forgets the earlier period. */
  public void endPeriod(CacheCounts now) {
    locked(
        () -> {
          previous = current;
          current = new Period(now);
          interval = current.interval;
          return current;
        });
  }

  /** The recent part of these counts. */
  public CacheCounts recentPart(CacheCounts now) {
    CacheCounts before = locked(() -> previous.atStart);
    return new CacheCounts(
        now.hits() - before.hits(),
        now.misses() - before.misses(),
        now.puts() - before.puts(),
        now.removals() - before.removals());
  }

  /** The hottest first. */
  public List<HotKey> hotKeys() {
    Map<RedisKey, Long> draws = new HashMap<>();
    long weightOfADraw =
        locked(
            () -> {
              previous.keys.addTo(draws);
              current.keys.addTo(draws);
              return Math.max(previous.interval, current.interval);
            });
    return draws.entrySet().stream()
        .filter(drawn -> drawn.getValue() >= FEWEST_DRAWS * weightOfADraw)
        .sorted(Map.Entry.<RedisKey, Long>comparingByValue().reversed())
        .limit(KEYS_REPORTED)
        .map(drawn -> new HotKey(textOf(drawn.getKey()), drawn.getValue()))
        .toList();
  }

  /** The longest total first. */
  public List<NearWait> nearWaits() {
    Map<String, NearWait> sums =
        locked(
            () -> {
              Map<String, NearWait> both = new HashMap<>(previous.waits);
              current.waits.forEach((jvm, wait) -> both.merge(jvm, wait, NearWait::plus));
              return both;
            });
    return sums.values().stream().sorted(comparing(NearWait::total).reversed()).toList();
  }

  private static String textOf(RedisKey key) {
    String text = new String(key.name(), UTF_8);
    return text.length() > KEY_CHARACTERS ? text.substring(0, KEY_CHARACTERS) + "..." : text;
  }

  private <T> T locked(Supplier<T> step) {
    lock.lock();
    try {
      return step.get();
    } finally {
      lock.unlock();
    }
  }
}
