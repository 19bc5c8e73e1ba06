package dev.keystamp.spi;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Managers on one Redis, each with connections of its own, as separate applications would have. */
final class Clients implements AutoCloseable {
  private final List<KeystampCacheManager> opened = new ArrayList<>();

  /** Takes settings such as {@code lease.time=1s}, for all caches. */
  KeystampCacheManager manager(String url, String... settings) {
    Map<String, String> properties = new HashMap<>(Map.of("keystamp.url", url));
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      properties.put(
          pair[0].startsWith("keystamp.") ? pair[0] : "keystamp.defaults." + pair[0], pair[1]);
    }
    KeystampCacheManager manager =
        Managers.create(
            URI.create("test:" + opened.size()),
            getClass().getClassLoader(),
            List.of(SettingsLayer.ofProperties(properties, "the test")));
    opened.add(manager);
    return manager;
  }

  Client open(String url, String... settings) {
    KeystampCacheManager manager = manager(url, settings);
    KeystampCache<Object, Object> cache =
        manager.createCache("rows", new KeystampConfiguration<Object, Object>());
    CacheAccess<Object, Object> access = CacheAccess.of(cache);
    access.keepJournal();
    return new Client(ManagerAccess.of(manager), cache, access);
  }

  record Client(
      ManagerAccess manager,
      KeystampCache<Object, Object> cache,
      CacheAccess<Object, Object> access) {
    /** A moment that is surely later than all writes so far, however slow the last reply was. */
    static long later() {
      return System.nanoTime() + Duration.ofSeconds(5).toNanos();
    }

    /**
     * Stores what a transaction has loaded that began at that moment, and tells whether it could.
     */
    boolean fill(Object key, Object value, long began) {
      return fill(key, NewEntry.of(value), began);
    }

    boolean fill(Object key, NewEntry<Object> entry, long began) {
      return access
          .in(manager.begin(began))
          .tokenFor(key, false)
          .fill(entry)
          .toCompletableFuture()
          .join();
    }

    /** Begins a transaction, makes its changes, and brings it to the point of its commit. */
    Transaction prepared(Consumer<CacheView<Object, Object>> changes) {
      Transaction transaction = manager.begin(System.nanoTime());
      changes.accept(access.in(transaction));
      transaction.prepare();
      return transaction;
    }

    Transaction putting(Object key, Object value) {
      return prepared(view -> view.put(key, NewEntry.of(value)));
    }

    Transaction evicting(Object key) {
      return prepared(view -> view.evict(List.of(key)));
    }
  }

  @Override
  public void close() {
    opened.forEach(KeystampCacheManager::close);
  }
}
