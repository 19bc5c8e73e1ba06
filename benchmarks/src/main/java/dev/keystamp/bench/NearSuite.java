package dev.keystamp.bench;

import static dev.keystamp.bench.Users.key;
import static dev.keystamp.bench.Users.value;

import com.github.benmanes.caffeine.jcache.configuration.CaffeineConfiguration;
import com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.bench.Table.Peer;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntConsumer;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.MutableEntry;

/** Near caches: hits, writes while others hold, and mixes. */
public final class NearSuite {
  private static final List<Integer> ONE_AND_TWO = List.of(1, 2);
  private static final String HELD = "held";

  private NearSuite() {}

  /** A holder in another JVM, which lives until its input ends. */
  public static void main(String[] arguments) throws IOException {
    try (KeystampCacheManager manager = Providers.keystamp(arguments[0])) {
      Cache<Long, User> cache = manager.createCache(HELD, NearSuite.<User>near());
      Users.readAll(CoreSuite.get(cache));
      System.out.println("holding");
      System.in.readAllBytes();
    }
  }

  private static <V> KeystampConfiguration<Long, V> near() {
    return Providers.<Long, V>withTtl().setNearMaxEntries(2L * Users.COUNT);
  }

  static void run() {
    try (RedisServer server = RedisServer.start();
        HandWritten jedis = new HandWritten(server, true);
        HazelcastNear hazelcast = new HazelcastNear();
        KeystampCacheManager manager = Providers.keystamp(server.url())) {
      Table table = new Table(server);
      Cache<Long, User> ours = Users.fill(manager.createCache("near", NearSuite.<User>near()));
      Cache<Long, User> theirs = Users.fill(hazelcast.cache);
      Users.readAll(CoreSuite.get(ours), CoreSuite.get(theirs), n -> jedis.get(key(n)));
      table.compare(
          "near hit",
          ONE_AND_TWO,
          CoreSuite.get(ours),
          new Peer("Hazelcast near cache", CoreSuite.get(theirs)),
          new Peer("Jedis client-side cache", n -> jedis.get(key(n))));
      immutable(table, manager);
      Cache<Long, User> far =
          Users.fill(manager.createCache("far", Providers.<Long, User>withTtl()));
      table.compare(
          "invoke, one key",
          List.of(8),
          n -> far.invoke(key(0), new LogIn()),
          new Peer("Hazelcast", n -> theirs.invoke(key(0), new LogIn())));
      for (int writesInHundred : List.of(10, 1)) {
        table.compare(
            "near mix " + (100 - writesInHundred) + "/" + writesInHundred + ", skewed",
            CoreSuite.BOTH,
            mix(writesInHundred, CoreSuite.get(ours), CoreSuite.put(ours)::run),
            new Peer(
                "Hazelcast near cache",
                mix(writesInHundred, CoreSuite.get(theirs), CoreSuite.put(theirs)::run)),
            new Peer(
                "Jedis client-side cache",
                mix(writesInHundred, n -> jedis.get(key(n)), n -> jedis.put(value(n)))));
      }
      withHolders(table, server.url(), "", CoreSuite.BOTH, () -> {});
      try (FaultProxy link = FaultProxy.start(server)) {
        Runnable slowDown = () -> link.delay(Duration.ofNanos(500_000));
        withHolders(table, link.url(), ", 1 ms link", CoreSuite.ONE, slowDown);
      }
    }
  }

  /** Hazelcast sends a processor to its member. */
  private record LogIn() implements EntryProcessor<Long, User, Integer>, Serializable {
    @Override
    public Integer process(MutableEntry<Long, User> entry, Object... arguments) {
      return Users.logIn(entry, arguments);
    }
  }

  private static Call mix(int writesInHundred, Call read, IntConsumer write) {
    Call writing = Call.of(write);
    return n -> ((n >>> 20) % 100 < writesInHundred ? writing : read).run(Users.skewed(n));
  }

  private static void immutable(Table table, KeystampCacheManager manager) {
    try (CacheManager caffeine = new CaffeineCachingProvider().getCacheManager()) {
      Cache<Long, String> ours = manager.createCache("strings", NearSuite.<String>near());
      CaffeineConfiguration<Long, String> bounded =
          new CaffeineConfiguration<>(Providers.<Long, String>withTtl());
      bounded.setMaximumSize(OptionalLong.of(2L * Users.COUNT));
      Cache<Long, String> theirs = caffeine.createCache("strings", bounded);
      Users.forEach((id, user) -> List.of(ours, theirs).forEach(cache -> cache.put(id, user.note)));
      Users.readAll(n -> ours.get(key(n)));
      table.compare(
          "near hit, immutable",
          ONE_AND_TWO,
          Call.hit(n -> ours.get(key(n))),
          new Peer("Caffeine JCache", Call.hit(n -> theirs.get(key(n)))));
    }
  }

  private static void withHolders(
      Table table, String url, String where, List<Integer> threads, Runnable whenHeld) {
    try (KeystampCacheManager manager = Providers.keystamp(url)) {
      var held = Users.fill(manager.createCache(HELD, Providers.<Long, User>withTtl()));
      var alone = Users.fill(manager.createCache("alone", Providers.<Long, User>withTtl()));
      try (ChildJvm first = ChildJvm.start(NearSuite.class, url);
          ChildJvm second = ChildJvm.start(NearSuite.class, url)) {
        first.readLine();
        second.readLine();
        whenHeld.run();
        table.compare(
            "put, two other holders" + where,
            threads,
            CoreSuite.put(held),
            new Peer("Keystamp put, no holder", CoreSuite.put(alone)));
      }
    }
  }
}
