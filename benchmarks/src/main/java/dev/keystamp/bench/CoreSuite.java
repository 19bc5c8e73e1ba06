package dev.keystamp.bench;

import static dev.keystamp.bench.Users.batch;
import static dev.keystamp.bench.Users.key;
import static dev.keystamp.bench.Users.value;
import static java.util.Objects.requireNonNull;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.bench.Table.Peer;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.function.Function;
import javax.cache.Cache;

/** The everyday calls on a 200-byte entity with a TTL. */
final class CoreSuite {
  static final List<Integer> ONE = List.of(1);
  static final List<Integer> MANY = List.of(32);
  static final List<Integer> BOTH = List.of(1, 32);
  static final Index<User, String> BY_EMAIL = Index.unique("email", user -> user.email);

  private CoreSuite() {}

  static Call get(Cache<Long, User> cache) {
    return Call.hit(n -> cache.get(key(n)));
  }

  static Call put(Cache<Long, User> cache) {
    return Call.of(n -> cache.put(key(n), value(n)));
  }

  static Call getAll(Cache<Long, User> cache) {
    return Call.hit(n -> cache.getAll(batch(n).keySet()).get(batch(n).keySet().iterator().next()));
  }

  static Call putAll(Cache<Long, User> cache) {
    return Call.of(n -> cache.putAll(batch(n)));
  }

  static Call invoke(Cache<Long, User> cache) {
    return n -> cache.invoke(key(n), Users::logIn);
  }

  static void jcache() {
    try (RedisServer server = RedisServer.start();
        HandWritten jedis = new HandWritten(server, false);
        SpringRedis spring = new SpringRedis(server)) {
      Table table = new Table(server);
      try (Providers providers = new Providers(table, server.url(), false)) {
        Pair<Long, User> users = providers.<Long, User>pair().each(Users::fill);
        org.springframework.cache.Cache springCache =
            requireNonNull(spring.manager.getCache("spring"));
        Users.forEach(springCache::put);
        table.compare(
            "get",
            BOTH,
            get(users.keystamp()),
            new Peer(Pair.REDISSON, get(users.redisson())),
            new Peer("Spring RedisCache", Call.hit(n -> springCache.get(key(n)))),
            new Peer("Jedis pool and Kryo", n -> jedis.get(key(n))));
        table.compare(
            "put",
            BOTH,
            put(users.keystamp()),
            new Peer(Pair.REDISSON, put(users.redisson())),
            new Peer("Spring RedisCache", Call.of(n -> springCache.put(key(n), value(n)))));
        users
            .row("getAll of 100", ONE, CoreSuite::getAll)
            .row("putAll of 100", ONE, CoreSuite::putAll)
            .row("invoke", BOTH, CoreSuite::invoke);
        Function<Cache<Long, User>, Double> bytes =
            cache -> {
              double before = table.info("memory", "used_memory");
              for (int from = 0; from < 100_000; from += 100) {
                cache.putAll(Users.range(from, 100));
              }
              return (table.info("memory", "used_memory") - before) / 100_000;
            };
        Pair<Long, User> empty = providers.pair();
        table.compareCost(
            "Redis memory an entry",
            "B",
            1,
            () -> bytes.apply(empty.keystamp()),
            Pair.REDISSON,
            () -> bytes.apply(empty.redisson()));
      }
    }
  }

  static void extended() {
    try (RedisServer server = RedisServer.start();
        HandWritten jedis = new HandWritten(server, false);
        var manager = Providers.keystamp(server.url())) {
      Table table = new Table(server);
      KeystampCache<Long, User> plain =
          Users.fill(manager.createCache("plain", Providers.<Long, User>withTtl()));
      KeystampCache<Long, User> indexed =
          Users.fill(
              manager.createCache("indexed", Providers.<Long, User>withTtl().addIndex(BY_EMAIL)));
      table.compare(
          "getOrLoad hit",
          BOTH,
          n -> plain.getOrLoad(key(n), User::of),
          new Peer("Keystamp get", get(plain)));
      table.compare(
          "getBy",
          BOTH,
          Call.hit(n -> indexed.getBy(BY_EMAIL, value(n).email)),
          new Peer("two GETs, Jedis pool", n -> jedis.getByEmail(value(n).email)));
      table.compare(
          "indexed put",
          BOTH,
          put(indexed),
          new Peer("MULTI of two SETs, Jedis pool", Call.of(n -> jedis.putIndexed(value(n)))));
      table.compare("get, indexed cache", BOTH, get(indexed), new Peer("Keystamp get", get(plain)));
    }
  }

  static void cluster() {
    try (RedisCluster cluster = RedisCluster.start(3)) {
      Table table = new Table(cluster);
      try (Providers providers = new Providers(table, cluster.url(), true)) {
        Pair<Long, User> users = providers.<Long, User>pair().each(Users::fill);
        users
            .row("get", BOTH, CoreSuite::get)
            .row("put", BOTH, CoreSuite::put)
            .row("getAll of 100", ONE, CoreSuite::getAll)
            .row("putAll of 100", ONE, CoreSuite::putAll);
        KeystampCache<Long, User> indexed =
            Users.fill(providers.keystamp(Providers.<Long, User>withTtl().addIndex(BY_EMAIL)));
        Call getBy = Call.hit(n -> indexed.getBy(BY_EMAIL, value(n).email));
        // A JVM's first look-up of a key asks every partition.
        table.compareCost(
            "getBy of 10,000, the first time",
            "ms",
            1,
            () -> timeOfAll(getBy),
            "Keystamp get",
            () -> timeOfAll(get(users.keystamp())));
        Users.readAll(getBy);
        table.compare(
            "getBy",
            BOTH,
            getBy,
            new Peer("Redisson JCache get", get(users.redisson())),
            new Peer("Keystamp get", get(users.keystamp())));
        users.job("clear of 10,000", 5, Users::fill, Cache::clear);
      }
    }
  }

  private static double timeOfAll(Call read) {
    return Table.millis(
        () -> {
          Users.readAll(read);
          return true;
        });
  }
}
