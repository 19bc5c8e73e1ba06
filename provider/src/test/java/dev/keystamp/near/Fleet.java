package dev.keystamp.near;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.jcache.ManagedCache;
import dev.keystamp.internal.store.layout.Standing;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.Cache;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One test's Redis and clients. Each client has a manager, and so connections, of its own. */
final class Fleet implements AfterEachCallback {
  static final String CACHE = "things";
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private RedisServer redis;

  RedisServer redis() {
    if (redis == null) {
      redis = own(RedisServer.start());
    }
    return redis;
  }

  <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }

  static <K, V> KeystampConfiguration<K, V> plain() {
    return new KeystampConfiguration<>();
  }

  static <K, V> KeystampConfiguration<K, V> near() {
    return new KeystampConfiguration<K, V>().setNearMaxEntries(10_000);
  }

  <K, V> KeystampCache<K, V> open(KeystampConfiguration<K, V> configuration) {
    return open(redis().url(), configuration);
  }

  <K, V> KeystampCache<K, V> open(String url, KeystampConfiguration<K, V> configuration) {
    return open(url, Fleet.class.getClassLoader(), configuration);
  }

  @SuppressWarnings("unchecked")
  <K, V> KeystampCache<K, V> open(
      String url, ClassLoader loader, KeystampConfiguration<K, V> configuration) {
    return manager(url, loader).createCache(CACHE, configuration).unwrap(KeystampCache.class);
  }

  /** Takes settings as {@code name=value}. */
  KeystampCacheManager manager(String url, String... more) {
    return manager(url, Fleet.class.getClassLoader(), more);
  }

  private KeystampCacheManager manager(String url, ClassLoader loader, String... more) {
    Properties settings = new Properties();
    settings.setProperty("keystamp.url", url);
    settings.setProperty("keystamp.timeout", "5s");
    for (String setting : more) {
      settings.setProperty("keystamp." + setting.split("=")[0], setting.split("=")[1]);
    }
    return own(
        new KeystampCachingProvider()
            .getCacheManager(URI.create("keystamp:test"), loader, settings));
  }

  static CacheEngine<?, ?> engineOf(Cache<?, ?> cache) {
    return ((ManagedCache<?, ?>) cache).engine();
  }

  /** Reads a key until the near cache serves it, and returns that hit. */
  static <K, V> V hold(Cache<K, V> cache, K key) {
    List<V> results = readUntilServed(cache, () -> cache.get(key));
    return results.get(results.size() - 1);
  }

  /** Repeats a read until the near cache serves it, and returns every result. */
  static <T> List<T> readUntilServed(Cache<?, ?> cache, Supplier<T> read) {
    List<T> results = new ArrayList<>();
    try (Tally tally = new Tally(cache)) {
      Await.until("a near hit", () -> results.add(read.get()) && tally.nearHits.get() > 0);
    }
    return results;
  }

  /** Counts what a cache does with near caches, until it is closed. */
  static final class Tally implements CacheObserver, AutoCloseable {
    final AtomicLong nearHits = new AtomicLong();

    /** The slowest holder of each write that waited. */
    final List<String> waits = new CopyOnWriteArrayList<>();

    private final Statistics statistics;

    Tally(Cache<?, ?> cache) {
      statistics = engineOf(cache).statistics();
      statistics.observe(this);
    }

    @Override
    public void nearHit() {
      nearHits.incrementAndGet();
    }

    @Override
    public void waitedForNearCaches(String slowest, long nanos) {
      waits.add(slowest);
    }

    @Override
    public void close() {
      statistics.stopObserving(this);
    }
  }

  /** The {@link Standing} of each near lease that Redis has a record of. */
  List<Integer> leases() {
    return keys("*}near:*").stream()
        .map(key -> (int) redis().call(jedis -> jedis.get(key.getBytes(UTF_8)))[0])
        .toList();
  }

  /** Deletes the matching keys behind Keystamp's back, as Redis does when it evicts. */
  void evict(String pattern) {
    Set<String> keys = keys(pattern);
    if (keys.isEmpty()) {
      throw new AssertionError("No key matches " + pattern);
    }
    redis().call(jedis -> jedis.del(keys.toArray(String[]::new)));
  }

  void evictEntries() {
    evict("*}:*");
  }

  Set<String> keys(String pattern) {
    Set<String> keys = redis().call(jedis -> jedis.keys(pattern));
    keys.removeIf(key -> key.contains("{#roster}"));
    return keys;
  }

  /** How often Redis has run a command, for a client or inside a script. */
  long calls(String command) {
    String statistics = redis().call(jedis -> jedis.info("commandstats"));
    Matcher calls = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)").matcher(statistics);
    return calls.find() ? Long.parseLong(calls.group(1)) : 0;
  }

  static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  static void pass(CountDownLatch latch) {
    try {
      if (!latch.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        throw new AssertionError("A latch stayed shut");
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs a task on a thread of its own. */
  static void aside(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
  }
}
