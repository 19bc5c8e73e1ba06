package dev.keystamp.internal.engine.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Dialect;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheReport.NearWait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CountingTest {
  @Test
  void noCountIsLostWhenThreadsShareCells() throws InterruptedException {
    ThreadCounter counter = new ThreadCounter();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      threads.add(
          new Thread(
              () -> {
                for (int n = 0; n < 20_000; n++) {
                  counter.add(1);
                }
              }));
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }

    assertThat(counter.sum()).isEqualTo(4_000_000);
  }

  @Test
  void recentMeansThisPeriodAndTheOneBefore() {
    RecentActivity recent = new RecentActivity();
    recent.waitedForNearCaches("early", 9);
    recent.largestWrite(900);
    recent.endPeriod(new CacheCounts(10, 1, 0, 0));
    recent.waitedForNearCaches("late", 2);
    assertThat(recent.nearWaits()).extracting(NearWait::jvm).containsExactly("early", "late");
    assertThat(recent.largestWrite(5)).isEqualTo(900);

    recent.endPeriod(new CacheCounts(20, 2, 0, 0));
    recent.waitedForNearCaches("late", 3);

    assertThat(recent.nearWaits())
        .containsExactly(new NearWait("late", 2, Duration.ofNanos(5), Duration.ofNanos(3)));
    assertThat(recent.largestWrite(0)).isEqualTo(5);
    assertThat(recent.recentPart(new CacheCounts(35, 4, 1, 1)))
        .isEqualTo(new CacheCounts(25, 3, 1, 1));
  }

  @Test
  void hotKeysStandOutOfAnyNumberOfColdOnesAndAreNeverOverrated() {
    Partition partition =
        new Partition(
            new Layout("p", "c", () -> Dialect.PLAIN),
            0,
            1,
            new ClientIdentity(1, 0, List.of(), Duration.ZERO, 0),
            null) {};
    HotKeys keys = new HotKeys();
    RedisKey hot = partition.entry(Bytes.of("hot"));
    for (int i = 0; i < 100_000; i++) {
      keys.add(i % 20 == 0 ? hot : partition.entry(Bytes.of("cold" + i)), i < 50_000 ? 1 : 2);
    }

    Map<RedisKey, Long> counts = new HashMap<>();
    keys.addTo(counts);

    assertThat(counts).hasSizeLessThanOrEqualTo(128);
    assertThat(counts.remove(hot)).isBetween(7500L - 150_000 / 128, 7500L);
    assertThat(counts.values()).allMatch(count -> count <= 2);
  }

  @Test
  void jcachesStatisticsCountOnlyWhileOnAndThePlainCountsAlways() {
    Statistics statistics = new Statistics(MonotonicClock.SYSTEM);
    statistics.read(1, 1, statistics.start());
    statistics.enable(true);
    statistics.read(2, 0, statistics.start());
    assertThat(statistics.getCacheHits()).isEqualTo(2);

    statistics.clear();

    assertThat(statistics.counts()).isEqualTo(new CacheCounts(3, 1, 0, 0));
  }
}
