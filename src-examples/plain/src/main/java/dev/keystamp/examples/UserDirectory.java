package dev.keystamp.examples;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.util.TreeSet;
import javax.cache.CacheManager;
import javax.cache.Caching;

/** Users are stored once, and found by id, by email and by team. */
public final class UserDirectory {
  record User(long id, String email, String team) {}

  private UserDirectory() {}

  public static void main(String[] args) {
    try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      Index<User, String> byEmail = Index.unique("email", User::email).ignoringCase();
      Index<User, String> byTeam = Index.nonUnique("team", User::team);
      KeystampCache<Long, User> users =
          manager
              .unwrap(KeystampCacheManager.class)
              .createCache(
                  "users",
                  new KeystampConfiguration<Long, User>().addIndex(byEmail).addIndex(byTeam));

      users.put(7L, new User(7, "ada@example.org", "core"));
      users.put(8L, new User(8, "ops@example.org", "support"));
      System.out.println("by id: " + users.get(7L));
      System.out.println("by email, in any case: " + users.getBy(byEmail, "Ada@Example.org"));

      // The caller does not need to know the old email.
      users.put(7L, new User(7, "ada@example.com", "core"));
      System.out.println(
          "after a change, by old email: " + users.getBy(byEmail, "ada@example.org"));
      System.out.println(
          "after a change, by new email: " + users.getBy(byEmail, "ada@example.com"));

      System.out.println(
          "in support: " + new TreeSet<>(users.getAllBy(byTeam, "support").keySet()));
      System.out.println("removed by team: " + users.removeAllBy(byTeam, "support"));
      System.out.println("by the removed email: " + users.getBy(byEmail, "ops@example.org"));
    }
  }
}
