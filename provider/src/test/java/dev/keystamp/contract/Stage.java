package dev.keystamp.contract;

import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.jcache.ManagedCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.cache.Cache;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The servers and clients of one test, which may therefore break them and run beside others. */
final class Stage implements AfterEachCallback {
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();

  <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** Opens the shared cache in a manager of its own, which has been in touch with Redis. */
  KeystampCache<Long, User> open(
      String url, KeystampConfiguration<Long, User> configuration, String... managerSettings) {
    KeystampCache<Long, User> cache = own(new Clients(url)).open(configuration, managerSettings);
    awaitContact(cache);
    return cache;
  }

  /** Starts an {@link Application}. */
  ChildJvm application(String url, String... managerSettings) {
    ChildJvm jvm = own(ChildJvm.start(Application.class, url, String.join(" ", managerSettings)));
    jvm.readLine();
    return jvm;
  }

  /** Waits until a cache's manager reaches Redis, through another cache that owes nothing. */
  static void awaitContact(Cache<?, ?> cache) {
    Cache<Long, User> probe =
        cache
            .getCacheManager()
            .unwrap(KeystampCacheManager.class)
            .getOrCreateCache("probe", User.plain("on-outage=throw"));
    Await.until("Redis", () -> catchThrowable(() -> probe.getAll(User.many(100).keySet())) == null);
  }

  static int debtsOf(Cache<?, ?> cache) {
    return ((ManagedCache<?, ?>) cache).engine().pendingInvalidations();
  }

  static void awaitRepairs(Cache<?, ?> cache) {
    Await.until("the repairs", () -> debtsOf(cache) == 0);
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }
}
