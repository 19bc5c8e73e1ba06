package dev.keystamp.examples.boot;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** A service with Spring's usual annotations. A map stands in for the database. */
@Service
public class Users {
  private final Map<Long, User> table = new ConcurrentHashMap<>();
  private final KeystampCache<Long, User> cache;

  Users(KeystampCacheManager caches) {
    cache = caches.getOrCreateCache("users", new KeystampConfiguration<>());
  }

  /** If another server changes the user while this runs, the result is not stored. */
  @Cacheable("users")
  public Optional<User> find(long id) {
    System.out.println("  query for user " + id);
    return Optional.ofNullable(table.get(id));
  }

  /** Writes the row and evicts its entry. */
  @CacheEvict(cacheNames = "users", key = "#p0.id")
  public void save(User user) {
    table.put(user.id(), user);
  }

  /** A bulk update, which evicts through the index because it does not know the ids. */
  public void renameTeam(String from, String to) {
    table.replaceAll(
        (id, user) -> user.team().equals(from) ? new User(id, user.email(), to) : user);
    cache.removeAllBy(User.BY_TEAM, from);
  }
}
