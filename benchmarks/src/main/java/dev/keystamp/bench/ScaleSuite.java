package dev.keystamp.bench;

import static dev.keystamp.bench.CoreSuite.BOTH;
import static dev.keystamp.bench.CoreSuite.MANY;
import static dev.keystamp.bench.CoreSuite.ONE;
import static dev.keystamp.bench.Users.key;

import dev.keystamp.bench.Table.Peer;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.configuration.Configuration;
import org.HdrHistogram.Histogram;
import org.redisson.jcache.JCachingProvider;
import org.redisson.jcache.configuration.RedissonConfiguration;

/** Many entries, caches and threads, a slow link, and start-up. */
public final class ScaleSuite {
  private ScaleSuite() {}

  /** Prints the milliseconds from the start of {@code main} to the first read's return. */
  public static void main(String[] arguments) {
    String url = arguments[1];
    System.out.println(
        Table.millis(() -> (arguments[0].equals("keystamp") ? ours(url) : theirs(url)).get(1L)));
    System.exit(0);
  }

  private static Cache<Long, User> ours(String url) {
    return Providers.keystamp(url).createCache("start", Providers.<Long, User>withTtl());
  }

  private static Cache<Long, User> theirs(String url) {
    Configuration<Long, User> configuration =
        RedissonConfiguration.fromInstance(Providers.redisson(url, false));
    return new JCachingProvider().getCacheManager().createCache("start", configuration);
  }

  static void run() {
    try (RedisServer server = RedisServer.start();
        FaultProxy proxy = FaultProxy.start(server)) {
      Table table = new Table(server);
      table.compareCost(
          "start-up to the first get",
          "ms",
          3,
          () -> start("keystamp", server),
          Pair.REDISSON,
          () -> start("redisson", server));
      try (Providers providers = new Providers(table, proxy.url(), false)) {
        slowLink(table, providers, proxy);
      }
      try (Providers providers = new Providers(table, server.url(), false)) {
        List<Pair<Long, User>> many =
            Stream.generate(
                    () -> providers.<Long, User>pair().each(cache -> cache.putAll(Users.batch(0))))
                .limit(500)
                .toList();
        table.compare(
            "get, 500 caches",
            MANY,
            Call.hit(n -> many.get(n % 500).keystamp().get(key(n / 500 % 100))),
            new Peer(
                Pair.REDISSON,
                Call.hit(n -> many.get(n % 500).redisson().get(key(n / 500 % 100)))));
        if (Runtime.version().feature() >= 21) {
          providers
              .<Long, User>pair()
              .each(Users::fill)
              .job("20 gets each, 10,000 virtual threads", 3, cache -> {}, ScaleSuite::crowd);
        }
        sized(providers, "1,000", 1000);
        sized(providers, "2 million", 2_000_000);
      }
    }
  }

  private static double start(String provider, RedisServer server) {
    try (ChildJvm child = ChildJvm.start(ScaleSuite.class, provider, server.url())) {
      return Double.parseDouble(child.readLine());
    }
  }

  private static void sized(Providers providers, String label, int count) {
    if (!Table.wanted(label + " entries")) {
      return;
    }
    Consumer<Cache<Long, User>> fill =
        cache ->
            IntStream.range(0, count / 500).forEach(i -> cache.putAll(Users.range(i * 500L, 500)));
    // One short job says little, and a long one is too slow to repeat.
    int rounds = count > Users.COUNT ? 1 : 21;
    Pair<Long, User> large = providers.pair();
    large
        .job("fill " + label + " entries", rounds, Cache::clear, fill)
        .row(
            "get, " + label + " entries",
            MANY,
            cache -> Call.hit(n -> cache.get((long) (n % count))))
        .row(
            "put, " + label + " entries",
            MANY,
            cache -> Call.of(n -> cache.put((long) (n % count), Users.value(n))));
    if (count > Users.COUNT) {
      providers
          .<Long, User>pair()
          .each(cache -> cache.putAll(Users.range(0, 10)))
          .job(
              "iterate 10 beside " + label + " entries",
              3,
              cache -> {},
              cache -> WideSuite.iterate(cache).run(0))
          .job(
              "destroy 10 beside " + label + " entries",
              1,
              cache -> {},
              cache -> cache.getCacheManager().destroyCache(cache.getName()));
    }
    large.job(
        "clear, " + label + " entries", rounds, rounds == 1 ? cache -> {} : fill, Cache::clear);
  }

  private static void crowd(Cache<Long, User> cache) {
    ExecutorService threads;
    try {
      threads =
          (ExecutorService)
              Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    Call get = CoreSuite.get(cache);
    List<CompletableFuture<?>> all = new ArrayList<>();
    for (int thread = 0; thread < 10_000; thread++) {
      int first = thread;
      all.add(
          CompletableFuture.runAsync(
              () -> IntStream.range(first, first + 20).forEach(get::run), threads));
    }
    all.forEach(CompletableFuture::join);
    threads.shutdown();
  }

  private static void slowLink(Table table, Providers providers, FaultProxy proxy) {
    Pair<Long, User> users = providers.<Long, User>pair().each(Users::fill);
    byte[] blob = ShapeSuite.noise(new Random(1), 5_000_000);
    Pair<Long, byte[]> blobs = providers.<Long, byte[]>pair().each(cache -> cache.put(1L, blob));
    proxy.delay(Duration.ofNanos(500_000));
    users.row("get, 1 ms link", BOTH, CoreSuite::get).row("put, 1 ms link", ONE, CoreSuite::put);
    users.row("iterate 10,000, 1 ms link", ONE, WideSuite::iterate);
    beside(table, "5 MB reads", users, blobs, cache -> n -> cache.get(1L));
    beside(table, "5 MB writes", users, blobs, cache -> Call.of(n -> cache.put(1L, blob)));
    var batch = Users.range(Users.COUNT, 5000);
    beside(table, "putAll of 5,000", users, users, cache -> Call.of(n -> cache.putAll(batch)));
  }

  private static <V> void beside(
      Table table,
      String what,
      Pair<Long, User> users,
      Pair<Long, V> heavy,
      Function<Cache<Long, V>, Call> work) {
    table.compareCost(
        "p90 of get beside " + what + ", 1 ms link",
        "ms",
        3,
        () -> latencyBeside(CoreSuite.get(users.keystamp()), work.apply(heavy.keystamp())),
        Pair.REDISSON,
        () -> latencyBeside(CoreSuite.get(users.redisson()), work.apply(heavy.redisson())));
  }

  private static double latencyBeside(Call small, Call heavy) {
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<?> background =
        CompletableFuture.runAsync(
            () -> {
              while (!stop.get()) {
                heavy.run(0);
              }
            });
    Histogram latencies = new Histogram(2);
    Window.run(small, 1, Duration.ofSeconds(1), latencies, 1);
    stop.set(true);
    background.join();
    return latencies.getValueAtPercentile(90) / 1e6;
  }
}
