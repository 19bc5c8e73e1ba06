package dev.keystamp.internal.engine.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.ManualScheduler;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.jcache.ManagedCache;
import dev.keystamp.internal.jcache.RedisCacheManager;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.SweepPace;
import dev.keystamp.internal.store.op.ClearOps.Clear;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sweeps on a real Redis, under a clock by which each step takes three milliseconds. */
class BackgroundSweepsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final int FOREIGN_KEYS = 40_000;

  private final ManualScheduler time = new ManualScheduler();
  private KeystampCacheManager manager;
  private SweepPace pace;
  private BackgroundSweeps sweeps;

  @BeforeEach
  void start() {
    redis.get().flushAll();
    redis
        .get()
        .call(
            jedis ->
                jedis.eval("for i = 1, %d do redis.call('SET', i, i) end".formatted(FOREIGN_KEYS)));
    manager = new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), null);
    ManagerRuntime runtime = ((RedisCacheManager) manager).runtime();
    pace = new SweepPace(runtime.transport(), runtime.settings().prefix());
    sweeps =
        new BackgroundSweeps(
            pace,
            new Scheduler() {
              @Override
              public MonotonicClock clock() {
                return () -> {
                  time.skip(Duration.ofMillis(3));
                  return time.nanos();
                };
              }

              @Override
              public void execute(Lane lane, Runnable task) {
                time.execute(lane, task);
              }

              @Override
              public Scheduled after(Duration delay, Lane lane, Runnable task) {
                return time.after(delay, lane, task);
              }
            });
  }

  @AfterEach
  void stop() {
    manager.close();
  }

  /** A cache whose one entry was cleared by a JVM that did not sweep. */
  private Sweeper littered(String name) {
    KeystampCache<Integer, String> cache = manager.createCache(name, new KeystampConfiguration<>());
    cache.put(1, "v");
    Store store = ((ManagedCache<?, ?>) cache).engine().store();
    store.write(List.of(new Clear(store.partitions().get(0), false)));
    return new Sweeper(store, sweeps, new FailoverPatience(Duration.ZERO, time));
  }

  private static int entries() {
    return redis.get().call(jedis -> jedis.keys("*}:*")).size();
  }

  private static long scans() {
    String stats = redis.get().call(jedis -> jedis.info("commandstats"));
    return Long.parseLong(stats.replaceAll("(?s).*cmdstat_scan:calls=(\\d+).*", "$1"));
  }

  @Test
  void allCachesThatWaitShareOneWalk() {
    List<Sweeper> caches = IntStream.range(0, 20).mapToObj(i -> littered("c" + i)).toList();
    long scans = scans();
    caches.forEach(Sweeper::request);
    time.advance(Duration.ofSeconds(25));

    assertThat(entries()).isZero();
    assertThat(caches).allSatisfy(cache -> assertThat(cache.littered()).isEmpty());
    assertThat(scans() - scans).isLessThanOrEqualTo(FOREIGN_KEYS / 4096 + 3);
  }

  @Test
  void aTurnAddsItsCostToTheAccountAndWaitsForWhatOtherJvmsOwe() {
    Sweeper cache = littered("c");
    pace.owe(Duration.ofHours(1));
    long deadline = accountEnds();
    long scans = scans();
    for (int minute = 0; minute < 50; minute++) {
      cache.request();
      time.advance(Duration.ofMinutes(1));
    }

    assertThat(scans()).isEqualTo(scans);
    assertThat(accountEnds() - deadline).isGreaterThanOrEqualTo(3 * 30);
    time.advance(Duration.ofDays(3));
    assertThat(entries()).isZero();
  }

  private static long accountEnds() {
    return (Long)
        redis
            .get()
            .call(
                jedis ->
                    jedis.eval(
                        "local now = redis.call('TIME') "
                            + "return now[1] * 1000 + now[2] / 1000 + redis.call('PTTL', KEYS[1])",
                        1,
                        jedis.keys("*}sweeps").iterator().next()));
  }

  @Test
  void litterThatNobodySweepsIsTakenOver() {
    littered("c");
    pace.owe(Duration.ofHours(1));
    time.advance(Duration.ofMinutes(2));
    assertThat(entries()).as("while another JVM sweeps").isOne();

    redis.get().call(jedis -> jedis.del(jedis.keys("*}sweeps").iterator().next()));
    time.advance(Duration.ofMinutes(2));
    assertThat(entries()).isZero();
  }
}
