package dev.keystamp.spring;

import dev.keystamp.spring.annotation.CacheEach;
import dev.keystamp.spring.annotation.CacheEvictTags;
import dev.keystamp.spring.annotation.CacheTags;
import dev.keystamp.spring.annotation.CacheTtl;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import reactor.core.publisher.Flux;

/** The manual's methods with Keystamp's own annotations. */
class Catalog {
  record Product(long id, String category, Instant offerEnds) {}

  static final Map<Long, Product> TABLE = new ConcurrentHashMap<>();

  /** The ids or the category of each query. */
  static final List<Object> QUERIES = new CopyOnWriteArrayList<>();

  private final Rows rows = new Rows();

  @Cacheable("products")
  public Product find(long id) {
    return rows.find(id);
  }

  @Cacheable("products")
  @CacheEach(id = "#result.id")
  public List<Product> findAll(Collection<Long> ids) {
    return rows.findAll(ids);
  }

  @CacheEvict("products")
  @CacheEach
  public void deleteAll(Collection<Long> ids) {
    rows.deleteAll(ids);
  }

  @Cacheable(cacheNames = "products", key = "#p1")
  @CacheEach
  public Map<Long, Product> byId(String unused, Set<Long> ids) {
    return rows.findAll(ids).stream().collect(Collectors.toMap(Product::id, each -> each));
  }

  @Cacheable("products")
  @CacheEach(id = "#result.id")
  public Flux<Product> stream(List<Long> ids) {
    return Flux.fromIterable(rows.findAll(ids));
  }

  @Cacheable("featured")
  @CacheTtl("10m")
  public Product featured(long id) {
    return rows.find(id);
  }

  @Cacheable("offers")
  @CacheTtl(expression = "#result.offerEnds")
  public Product offer(long id) {
    return rows.find(id);
  }

  @CachePut(cacheNames = "offers", key = "#p0.id")
  @CacheTtl(value = "${offers.ttl:2m}", expression = "#result.offerEnds")
  public Product announce(Product product) {
    return product;
  }

  @Cacheable("pages")
  @CacheTags({"'category:' + #category", "#result.!['product:' + id]"})
  public List<Product> page(String category) {
    return rows.in(category);
  }

  @CacheEvictTags({"'product:' + #product.id", "'category:' + #product.category"})
  public void save(Product product) {
    rows.save(product);
  }

  @Cacheable(cacheNames = "teasers", key = "#id")
  @CacheTags("'product:' + #id")
  public String teaser(long id, Supplier<String> text) {
    return text.get();
  }

  private static final class Rows {
    Product find(long id) {
      QUERIES.add(id);
      return TABLE.get(id);
    }

    List<Product> findAll(Collection<Long> ids) {
      QUERIES.add(List.copyOf(ids));
      return TABLE.values().stream().filter(each -> ids.contains(each.id())).toList();
    }

    List<Product> in(String category) {
      QUERIES.add(category);
      return TABLE.values().stream().filter(each -> each.category().equals(category)).toList();
    }

    void save(Product product) {
      TABLE.put(product.id(), product);
    }

    void deleteAll(Collection<Long> ids) {
      ids.forEach(TABLE::remove);
    }
  }
}
