package dev.keystamp.bench;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import java.net.URI;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.Duration;
import javax.cache.expiry.ModifiedExpiryPolicy;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.jcache.JCachingProvider;
import org.redisson.jcache.configuration.RedissonConfiguration;

/** Keystamp and Redisson on one Redis, each with its defaults. */
final class Providers implements AutoCloseable {
  static final Duration TTL = new Duration(TimeUnit.HOURS, 1);

  final KeystampCacheManager keystamp;
  final RedissonClient client;
  private final CacheManager redisson;
  private final Table table;
  private int caches;

  Providers(Table table, String url, boolean cluster) {
    this.table = table;
    keystamp = keystamp(url);
    client = redisson(url, cluster);
    redisson = new JCachingProvider().getCacheManager();
  }

  static KeystampCacheManager keystamp(String url) {
    return new KeystampCachingProvider().getCacheManager(URI.create(url), null);
  }

  static RedissonClient redisson(String url, boolean cluster) {
    Config config = new Config();
    if (cluster) {
      for (String address : url.substring("redis://".length()).split(",", -1)) {
        config.useClusterServers().addNodeAddress("redis://" + address);
      }
    } else {
      config.useSingleServer().setAddress(url);
    }
    return Redisson.create(config);
  }

  static <K, V> KeystampConfiguration<K, V> withTtl() {
    return new KeystampConfiguration<K, V>()
        .setExpiryPolicyFactory(ModifiedExpiryPolicy.factoryOf(TTL));
  }

  <K, V> Pair<K, V> pair() {
    return pair(configuration -> {});
  }

  <K, V> Pair<K, V> pair(Consumer<MutableConfiguration<K, V>> change) {
    KeystampConfiguration<K, V> configuration = withTtl();
    change.accept(configuration);
    Cache<K, V> theirs =
        redisson.createCache(
            "peer" + caches,
            RedissonConfiguration.fromInstance(client, new MutableConfiguration<>(configuration)));
    return new Pair<>(table, keystamp(configuration), theirs);
  }

  <K, V> KeystampCache<K, V> keystamp(KeystampConfiguration<K, V> configuration) {
    return keystamp.createCache("users" + caches++, configuration);
  }

  @Override
  public void close() {
    keystamp.close();
    redisson.close();
    client.shutdown();
  }
}
