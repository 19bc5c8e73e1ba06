package dev.keystamp.examples;

import java.math.BigDecimal;
import java.util.List;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;

/** Standard {@code javax.cache} code. It names no class of Keystamp's and registers none. */
public final class PlainJCache {
  record Product(String name, BigDecimal price, List<String> tags) {}

  private PlainJCache() {}

  public static void main(String[] args) {
    try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      Cache<String, Product> products =
          manager.createCache(
              "products",
              new MutableConfiguration<String, Product>()
                  .setTypes(String.class, Product.class)
                  .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Duration.TEN_MINUTES)));

      products.put("tea", new Product("Green tea", new BigDecimal("4.50"), List.of("organic")));
      System.out.println("get: " + products.get("tea"));

      Product other = new Product("Black tea", BigDecimal.ONE, List.of());
      System.out.println("putIfAbsent: " + products.putIfAbsent("tea", other));

      // No other processor, in any JVM, runs on this entry meanwhile.
      products.invoke(
          "tea",
          (entry, arguments) -> {
            Product old = entry.getValue();
            entry.setValue(new Product(old.name(), old.price().add(BigDecimal.ONE), old.tags()));
            return true;
          });
      System.out.println("after invoke: " + products.get("tea"));
    }
  }
}
