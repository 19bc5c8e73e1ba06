package dev.keystamp.examples;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.cache.CacheManager;
import javax.cache.Caching;
import org.jspecify.annotations.Nullable;

/**
 * A reader fetches a price and stalls. A writer changes the price and invalidates the entry. Then
 * the reader goes on, and offers the cache the old price.
 */
public final class SlowReader {
  private static final String SKU = "tea";

  /** One row, whose first reader stalls between reading it and returning it. */
  private static final class Database {
    final CompletableFuture<Boolean> hasRead = new CompletableFuture<>();
    final CompletableFuture<Boolean> mayReturn = new CompletableFuture<>();
    volatile int price = 100;

    int findPrice() {
      int found = price;
      hasRead.complete(true);
      mayReturn.join();
      return found;
    }
  }

  private SlowReader() {}

  public static void main(String[] args) {
    try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      KeystampCache<String, Integer> prices =
          manager
              .unwrap(KeystampCacheManager.class)
              .createCache("prices", new KeystampConfiguration<String, Integer>());

      race("get and put", prices, database -> getAndPutByHand(prices, database));
      race("getOrLoad", prices, database -> prices.getOrLoad(SKU, sku -> database.findPrice()));
    }
  }

  /** The cache cannot tell this put from a write of a new price. */
  private static int getAndPutByHand(KeystampCache<String, Integer> prices, Database database) {
    Integer price = prices.get(SKU);
    if (price == null) {
      price = database.findPrice();
      prices.put(SKU, price);
    }
    return price;
  }

  private static void race(
      String name,
      KeystampCache<String, Integer> prices,
      Function<Database, @Nullable Integer> read) {
    Database database = new Database();
    prices.invalidate(SKU);

    CompletableFuture<?> slowReader =
        CompletableFuture.supplyAsync(() -> String.valueOf(read.apply(database)));
    CompletableFuture.anyOf(database.hasRead, slowReader).join();
    try {
      database.price = 120;
      prices.invalidate(SKU);
    } finally {
      database.mayReturn.complete(true);
    }
    slowReader.join();

    Integer next = read.apply(database);
    System.out.printf(
        "%s: the database has %s, the next reader gets %s (%s)%n",
        name,
        database.price,
        next,
        Integer.valueOf(database.price).equals(next) ? "right" : "STALE");
  }
}
