package dev.keystamp.examples;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.cache.Caching;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the manual's snippets take for granted: a server, the default manager and a database. */
abstract class ManualFixture {
  record User(long id, String email, String team) {}

  static final User ADA = new User(7, "ada@example.org", "core");
  static final User RENAMED = new User(7, "ada@example.com", "core");

  static final class Database {
    final Map<Long, User> rows = new HashMap<>(Map.of(7L, ADA));
    int queries;

    User findUser(long id) {
      queries++;
      return rows.get(id);
    }

    Map<Long, User> findUsers(Set<Long> ids) {
      queries++;
      Map<Long, User> found = new HashMap<>(rows);
      found.keySet().retainAll(ids);
      return found;
    }

    User findByEmail(String email) {
      queries++;
      return rows.values().stream().filter(row -> row.email().equals(email)).findAny().orElse(null);
    }

    void renameTeamAndCommit(String from, String to) {
      rows.replaceAll((id, row) -> row.team().equals(from) ? new User(id, row.email(), to) : row);
    }

    void updateAndCommit(User user) {
      rows.put(user.id(), user);
    }
  }

  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  final Database database = new Database();
  KeystampCacheManager manager;

  @BeforeEach
  void pointTheDefaultManagerAtTheServer() {
    System.setProperty("keystamp.url", redis.url());
    System.setProperty("keystamp.timeout", "20s");
    manager = Caching.getCachingProvider().getCacheManager().unwrap(KeystampCacheManager.class);
  }

  @AfterEach
  void closeManagers() {
    Caching.getCachingProvider().close();
    System.clearProperty("keystamp.url");
    System.clearProperty("keystamp.timeout");
  }

  KeystampCache<Long, User> users() {
    return manager.createCache("users", new KeystampConfiguration<Long, User>());
  }
}
