package dev.keystamp.near;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.jcache.ManagedCache;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.Cache;
import javax.cache.CacheManager;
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
    Properties settings = new Properties();
    settings.setProperty("keystamp.url", url);
    settings.setProperty("keystamp.timeout", "5s");
    CacheManager manager =
        own(
            new KeystampCachingProvider()
                .getCacheManager(URI.create("keystamp:test"), loader, settings));
    return manager.createCache(CACHE, configuration).unwrap(KeystampCache.class);
  }

  static CacheEngine<?, ?> engineOf(Cache<?, ?> cache) {
    return ((ManagedCache<?, ?>) cache).engine();
  }

  /** Reads a key until the near cache serves it, and returns that hit. */
  static <K, V> V hold(Cache<K, V> cache, K key) {
    AtomicLong hits = new AtomicLong();
    engineOf(cache)
        .statistics()
        .observe(
            new CacheObserver() {
              @Override
              public void nearHit() {
                hits.incrementAndGet();
              }
            });
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (int round = 0; System.nanoTime() - deadline < 0; round++) {
      V value = cache.get(key);
      if (hits.get() > 0) {
        return value;
      }
      sleep(round == 0 ? 0 : 5);
    }
    throw new AssertionError("The near cache never served " + key);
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
    return redis().call(jedis -> jedis.keys(pattern));
  }

  /** How often Redis has run a command, for a client or inside a script. */
  long calls(String command) {
    String statistics = redis().call(jedis -> jedis.info("commandstats"));
    Matcher calls = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)").matcher(statistics);
    return calls.find() ? Long.parseLong(calls.group(1)) : 0;
  }

  static void await(String what, BooleanSupplier condition) {
    eventually(
        () -> {
          if (!condition.getAsBoolean()) {
            throw new AssertionError("Waited in vain for " + what);
          }
        });
  }

  /** For checks that need a lease to last, which a stalled machine may deny them now and then. */
  static void eventually(Runnable check) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      try {
        check.run();
        return;
      } catch (AssertionError e) {
        if (System.nanoTime() - deadline > 0) {
          throw e;
        }
        sleep(10);
      }
    }
  }

  static long millisOf(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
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
