package dev.keystamp.contract;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.RedisServer;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.management.CacheStatisticsMXBean;
import javax.management.JMX;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** Opens cache managers that share nothing but Redis, and closes them all at the end. */
final class Clients implements AutoCloseable {
  static final String PREFIX = "app";
  static final String CACHE = "users";

  private static final AtomicInteger NAMES = new AtomicInteger();

  private final KeystampCachingProvider provider = new KeystampCachingProvider();
  private final String url;

  Clients(String url) {
    this.url = url;
  }

  /** Takes manager settings in the form {@code name=value}. */
  KeystampCacheManager manager(ClassLoader loader, String... settings) {
    Properties properties = new Properties();
    properties.setProperty("keystamp.url", url);
    properties.setProperty("keystamp.prefix", PREFIX);
    // A loaded machine must not look like an outage.
    properties.setProperty("keystamp.timeout", "30s");
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      properties.setProperty("keystamp." + parts[0], parts[1]);
    }
    return provider.getCacheManager(
        URI.create("client" + NAMES.incrementAndGet()), loader, properties);
  }

  KeystampCacheManager manager(String... settings) {
    return manager(Clients.class.getClassLoader(), settings);
  }

  /** Opens the shared cache in a manager of its own. */
  <K, V> KeystampCache<K, V> open(KeystampConfiguration<K, V> configuration, String... settings) {
    return manager(settings).createCache(CACHE, configuration);
  }

  /** Reads a key, and tells whether that found a value without asking the server. */
  static <K> boolean readsLocally(Cache<K, ?> cache, K key, RedisServer server) {
    long before = readsOn(server);
    return cache.get(key) != null && readsOn(server) == before;
  }

  private static long readsOn(RedisServer server) {
    String stats = server.call(redis -> redis.info("commandstats"));
    return Long.parseLong(stats.replaceFirst("(?s).*cmdstat_mget:calls=(\\d+).*", "$1"));
  }

  /** The MBeans that a cache's manager has registered, of one type or of {@code *}. */
  static Set<ObjectName> beansOf(Cache<?, ?> cache, String type) {
    String pattern = "javax.cache:type=%s,CacheManager=%s,*";
    try {
      return ManagementFactory.getPlatformMBeanServer()
          .queryNames(
              new ObjectName(pattern.formatted(type, cache.getCacheManager().getURI())), null);
    } catch (MalformedObjectNameException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The statistics of a manager's only cache. */
  static CacheStatisticsMXBean statisticsOf(Cache<?, ?> cache) {
    return JMX.newMXBeanProxy(
        ManagementFactory.getPlatformMBeanServer(),
        beansOf(cache, "CacheStatistics").iterator().next(),
        CacheStatisticsMXBean.class);
  }

  @Override
  public void close() {
    provider.close();
  }
}
