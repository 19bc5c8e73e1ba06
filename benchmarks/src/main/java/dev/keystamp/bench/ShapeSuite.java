package dev.keystamp.bench;

import static dev.keystamp.bench.CoreSuite.ONE;

import dev.keystamp.testkit.RedisServer;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Other keys and values than the entity: small, large, deep and composite. */
final class ShapeSuite {
  record OrderKey(String tenant, long number) implements Serializable {}

  record Line(String sku, int quantity, BigDecimal price) {}

  record Order(long number, Instant placed, List<Line> lines, Map<String, String> labels) {}

  record Branch(String name, List<Branch> children) {}

  private ShapeSuite() {}

  static void run() {
    try (RedisServer server = RedisServer.start();
        Providers providers = new Providers(new Table(server), server.url(), false)) {
      Random random = new Random(1);
      rows(providers, "16-byte string", 1000, i -> "session:" + i, i -> "%016d".formatted(i));
      rows(
          providers,
          "record, composite key",
          1000,
          i -> new OrderKey("tenant" + i % 7, i),
          ShapeSuite::order);
      rows(providers, "graph of 1,093 objects", 100, i -> (long) i, i -> tree("root" + i, 6));
      rows(providers, "10 KB text", 100, i -> (long) i, i -> text(random, 10_000));
      rows(providers, "500 KB text", 10, i -> (long) i, i -> text(random, 500_000));
      rows(providers, "5 MB of random bytes", 4, i -> (long) i, i -> noise(random, 5_000_000));
    }
  }

  private static void rows(
      Providers providers,
      String shape,
      int count,
      IntFunction<Object> keyOf,
      IntFunction<Object> valueOf) {
    List<Object> keys = IntStream.range(0, count).mapToObj(keyOf).toList();
    List<Object> values = IntStream.range(0, count).mapToObj(valueOf).toList();
    providers
        .pair()
        .each(
            cache -> IntStream.range(0, count).forEach(i -> cache.put(keys.get(i), values.get(i))))
        .row("get, " + shape, ONE, cache -> Call.hit(n -> cache.get(keys.get(n % count))))
        .row(
            "put, " + shape,
            ONE,
            cache -> Call.of(n -> cache.put(keys.get(n % count), values.get(n % count))));
  }

  private static Order order(int number) {
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      lines.add(new Line("SKU-" + (number * 31 + i), i + 1, BigDecimal.valueOf(1999 + i, 2)));
    }
    return new Order(
        number,
        Instant.ofEpochSecond(1_700_000_000L + number),
        lines,
        new TreeMap<>(Map.of("channel", "web", "region", "north")));
  }

  private static Branch tree(String name, int depth) {
    List<Branch> children = new ArrayList<>();
    for (int i = 0; depth > 0 && i < 3; i++) {
      children.add(tree(name + "/" + i, depth - 1));
    }
    return new Branch(name, children);
  }

  /** Words drawn from a vocabulary of 500, which compress about as well as prose. */
  private static String text(Random random, int length) {
    return random
        .ints(length / 5, 0, 500)
        .mapToObj(word -> Integer.toString(word * 104_729 + 50_000, 36))
        .collect(Collectors.joining(" "))
        .substring(0, length);
  }

  static byte[] noise(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
