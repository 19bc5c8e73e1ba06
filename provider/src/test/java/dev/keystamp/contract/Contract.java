package dev.keystamp.contract;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import javax.cache.Cache;
import javax.cache.processor.EntryProcessor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** Runs a class's tests on every topology, each on an empty Redis. */
@ParameterizedClass
@EnumSource(Topology.class)
abstract class Contract {
  static final User OLD = User.of(7, 1);
  static final User NEW = User.of(7, 2);

  @Parameter Topology redis;
  Clients clients;

  @BeforeEach
  void connect() {
    clients = new Clients(redis.url());
    redis.onEach(Jedis::flushAll);
  }

  @AfterEach
  void disconnect() {
    clients.close();
  }

  /** A new client of the shared cache. */
  <K, V> KeystampCache<K, V> open(KeystampConfiguration<K, V> configuration) {
    return clients.open(configuration);
  }

  /** The key in Redis of the entry with this id. */
  String keyOf(long id) {
    return redis.keyEndingIn("}:" + id);
  }

  /** Stands in for a loader that must not run. */
  static <K, V> V noLoad(K key) {
    throw new AssertionError("The loader ran for " + key);
  }

  /** Sets an entry's value through a processor. */
  static <V> EntryProcessor<Long, V, Object> setting(Supplier<V> value) {
    return (entry, arguments) -> {
      entry.setValue(value.get());
      return null;
    };
  }

  static <K> List<K> keysOf(Cache<K, ?> cache) {
    return StreamSupport.stream(cache.spliterator(), false).map(Cache.Entry::getKey).toList();
  }
}
