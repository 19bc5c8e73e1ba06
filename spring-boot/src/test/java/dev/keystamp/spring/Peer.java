package dev.keystamp.spring;

import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.grid.jcache.Bucket4jJCache;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/** An application that a test also runs in a second JVM, where it takes commands line by line. */
@EnableAutoConfiguration
@Import({Apps.Caching.class, Shop.class})
class Peer {
  static final int TOKENS = 100;

  public static void main(String[] properties) throws Exception {
    BufferedReader commands =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (ConfigurableApplicationContext context = Apps.boot(Peer.class, properties)) {
      Shop shop = context.getBean(Shop.class);
      for (String command = commands.readLine(); command != null; command = commands.readLine()) {
        Object answer =
            switch (command) {
              case "manager" -> context.getBean("cacheManager").getClass().getSimpleName();
              case "missing" -> context.getBean(CacheManager.class).getCache("missing");
              case "origin" -> {
                origin(shop);
                yield origin(shop); // A read of its own waits for the fill.
              }
              case "forget" -> forget(shop);
              case "load" -> shop.findOnce(1L, () -> slowRow(commands));
              case "read" -> shop.find(1L, () -> slowRow(commands));
              case "counts" -> counts(context, "items");
              case "consume" -> consume(context);
              default -> throw new IllegalArgumentException(command);
            };
        System.out.println(answer);
      }
    }
  }

  static long origin(Shop shop) {
    return shop.origin(Shop.Size.LARGE, new String("eu"), new long[] {1, 2});
  }

  private static String forget(Shop shop) {
    shop.forgetOrigin(Shop.Size.LARGE, "eu", new long[] {1, 2});
    return "done";
  }

  private static String slowRow(BufferedReader commands) {
    System.out.println("loading");
    return commands.lines().findFirst().orElseThrow();
  }

  /** Hits, misses, puts and removals, as Micrometer has them. */
  static List<Long> counts(ApplicationContext context, String cache) {
    MeterRegistry registry = context.getBean(MeterRegistry.class);
    return Stream.of(
            registry.get("cache.gets").tag("result", "hit"),
            registry.get("cache.gets").tag("result", "miss"),
            registry.get("cache.puts"),
            registry.get("cache.removals"))
        .map(
            search ->
                (long) search.tag("cache", cache).meter().measure().iterator().next().getValue())
        .toList();
  }

  /** Four threads ask for as many tokens as the bucket holds. Returns how many they got. */
  static long consume(ApplicationContext context) {
    javax.cache.Cache<String, byte[]> buckets =
        context.getBean(CacheManager.class).getCache("buckets");
    Bucket bucket =
        Bucket4jJCache.entryProcessorBasedBuilder(buckets)
            .build()
            .getProxy(
                "api",
                () ->
                    BucketConfiguration.builder()
                        .addLimit(
                            limit -> limit.capacity(TOKENS).refillIntervally(1, Duration.ofDays(1)))
                        .build());
    return Stream.generate(
            () ->
                Apps.inBackground(
                    () -> IntStream.range(0, TOKENS / 4).filter(i -> bucket.tryConsume(1)).count()))
        .limit(4)
        .toList()
        .stream()
        .mapToLong(Apps::await)
        .sum();
  }
}
