package dev.keystamp.spring;

import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import reactor.core.publisher.Mono;

/** Cached methods whose bodies the tests supply, so that a result shows whether one ran. */
class Shop {
  enum Size {
    SMALL,
    LARGE
  }

  @Cacheable(cacheNames = "items", key = "#p0")
  public <T> T find(Object id, Supplier<T> row) {
    return row.get();
  }

  @Cacheable(cacheNames = "items", key = "#p0", sync = true)
  public <T> T findOnce(Object id, Callable<T> row) throws Exception {
    return row.call();
  }

  @Cacheable(cacheNames = "items", key = "#p0")
  public Optional<String> findOptional(Object id, Supplier<Optional<String>> row) {
    return row.get();
  }

  @Cacheable(cacheNames = "items", key = "#p0", unless = "#result == 'draft'")
  public String findUnlessDraft(Object id, Supplier<String> row) {
    return row.get();
  }

  @Cacheable(
      cacheNames = {"items", "copies"},
      key = "#p0")
  public String findInBoth(Object id, Supplier<String> row) {
    return row.get();
  }

  @Caching(
      cacheable = @Cacheable(cacheNames = "items", key = "#p0"),
      put = @CachePut(cacheNames = "copies", key = "#p0"))
  public String findAndCopy(Object id, Supplier<String> row) {
    return row.get();
  }

  @Cacheable(cacheNames = "items", key = "#p0")
  public CompletableFuture<String> findLater(Object id, Supplier<CompletableFuture<String>> row) {
    return row.get();
  }

  @Cacheable(cacheNames = "items", key = "#p0", sync = true)
  public CompletableFuture<String> findLaterOnce(
      Object id, Supplier<CompletableFuture<String>> row) {
    return row.get();
  }

  @Cacheable(cacheNames = "items", key = "#p0")
  public Mono<String> findMono(Object id, Mono<String> row) {
    return row;
  }

  /** Its key is Spring's SimpleKey, and its result names the JVM that ran it. */
  @Cacheable("items")
  public long origin(Size size, String region, long[] ids) {
    return ProcessHandle.current().pid();
  }

  @CacheEvict("items")
  public void forgetOrigin(Size size, String region, long[] ids) {}

  @CachePut(cacheNames = "items", key = "#p0")
  public <T> T save(Object id, T row) {
    return row;
  }

  @CacheEvict(cacheNames = "items", key = "#p0")
  public void delete(Object id) {}

  @CacheEvict(cacheNames = "items", key = "#p0", beforeInvocation = true)
  public void deleteFirst(Object id) {}

  @CacheEvict(cacheNames = "items", allEntries = true)
  public void deleteAll() {}

  @CacheEvict(cacheNames = "items", allEntries = true, beforeInvocation = true)
  public void deleteAllFirst() {}

  @CacheResult(
      cacheName = "items",
      exceptionCacheName = "copies",
      cachedExceptions = ArithmeticException.class)
  public String result(@CacheKey Object id, Supplier<String> row) {
    return row.get();
  }

  @javax.cache.annotation.CachePut(cacheName = "items")
  public void store(@CacheKey Object id, @CacheValue String row) {}

  @CacheRemove(cacheName = "items")
  public void remove(@CacheKey Object id) {}

  @CacheRemoveAll(cacheName = "items")
  public void removeAll() {}
}
