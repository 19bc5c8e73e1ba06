package consumer;

import dev.keystamp.KeystampCache;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.spi.CachingProvider;

/** Touches every library that Keystamp brings: the codec, compression and the near cache. */
public final class Main {
  record Order(UUID id, Instant placed, Map<String, BigDecimal> prices, List<Note> notes) {}

  /** Not a record, and without a default constructor. */
  static final class Note {
    private final String text;

    Note(String text) {
      this.text = text;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Note note && text.equals(note.text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  private Main() {}

  /** Writes an order to two caches and reads it back. */
  public static void main(String[] args) {
    Order order =
        new Order(
            UUID.randomUUID(),
            Instant.now(),
            Map.of("tea", new BigDecimal("3.50")),
            new ArrayList<>(List.of(new Note("Long enough to be compressed. ".repeat(5000)))));
    Properties settings = new Properties();
    settings.setProperty("keystamp.cache.near-orders.near.max-entries", "100");
    CachingProvider provider = Caching.getCachingProvider();
    try (CacheManager manager = provider.getCacheManager(null, null, settings)) {
      for (String name : List.of("orders", "near-orders")) {
        Cache<UUID, Order> cache =
            manager.createCache(
                name,
                new MutableConfiguration<UUID, Order>()
                    .setTypes(UUID.class, Order.class)
                    .setStatisticsEnabled(true));
        Objects.requireNonNull(cache.unwrap(KeystampCache.class));
        cache.put(order.id(), order);
        if (!order.equals(cache.get(order.id()))) {
          throw new AssertionError(name + " did not return the order");
        }
      }
    }
    System.out.println("Read back what was written.");
  }
}
