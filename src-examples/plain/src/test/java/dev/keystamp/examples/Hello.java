package dev.keystamp.examples;

import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.MutableConfiguration;

public class Hello {
  record User(long id, String email) {}

  public static void main(String[] args) {
    try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      Cache<Long, User> users =
          manager.createCache(
              "users", new MutableConfiguration<Long, User>().setTypes(Long.class, User.class));
      System.out.println("before: " + users.get(7L));
      users.put(7L, new User(7, "ada@example.org"));
      System.out.println("after: " + users.get(7L));
    }
  }
}
