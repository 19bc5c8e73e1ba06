package dev.keystamp.cli;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.RedisDeployment;
import java.net.URI;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The application whose caches the command looks at. */
abstract class Application {
  record User(String email, String team, String password) {}

  static final User ADA = new User("Ada@example.org", "core", "hunter2");
  static final User BOB = new User("bob@example.org", "core", null);
  static final User EVE = new User("eve@example.org", "ops", null);
  static final Index<User, String> BY_EMAIL = Index.unique("email", User::email).ignoringCase();
  static final Index<User, String> BY_TEAM = Index.nonUnique("team", User::team);

  KeystampCacheManager manager;

  abstract RedisDeployment deployment();

  @BeforeEach
  void start() {
    deployment().flushAll();
    manager = new KeystampCachingProvider().getCacheManager(URI.create(deployment().url()), null);
  }

  @AfterEach
  void stop() {
    manager.close();
  }

  long keysInRedis(String pattern) {
    return deployment().masters().stream()
        .mapToLong(master -> master.call(client -> client.keys(pattern).size()))
        .sum();
  }

  Run keystamp(String... args) {
    return Run.of(deployment().url(), args);
  }

  KeystampCache<Object, Object> cache(String name) {
    return manager.createCache(name, new KeystampConfiguration<>());
  }

  /** The command is told nothing of its schema or indexes. */
  KeystampCache<Long, User> users(String... settings) {
    KeystampConfiguration<Long, User> configuration =
        new KeystampConfiguration<Long, User>()
            .addIndex(BY_EMAIL)
            .addIndex(BY_TEAM)
            .set("schema", "v2");
    for (int i = 0; i < settings.length; i += 2) {
      configuration.set(settings[i], settings[i + 1]);
    }
    KeystampCache<Long, User> users = manager.createCache("users", configuration);
    users.put(1L, ADA);
    users.put(2L, BOB);
    users.put(3L, EVE);
    return users;
  }
}
