package dev.keystamp.faults;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryUpdatedListener;

/**
 * Decides when a client has recovered: all its caches take writes, it reads back what it wrote, and
 * its listener has heard every client's writes. The keys are enough to reach every master.
 */
final class Probe
    implements CacheEntryCreatedListener<Integer, Integer>,
        CacheEntryUpdatedListener<Integer, Integer> {
  private static final int FIRST_KEY = 1000;
  private static final int KEYS_EACH = 48;

  private final Map<Integer, Integer> heard = new ConcurrentHashMap<>();
  private final Caches caches;
  private final KeystampCache<Integer, Integer> cache;
  private final Set<Integer> keys;

  Probe(KeystampCacheManager manager, Caches caches, int seat) {
    this.caches = caches;
    int first = FIRST_KEY + seat * KEYS_EACH;
    keys = IntStream.range(first, first + KEYS_EACH).boxed().collect(Collectors.toSet());
    cache =
        manager.createCache(
            "probes",
            new KeystampConfiguration<Integer, Integer>()
                .addCacheEntryListenerConfiguration(
                    new MutableCacheEntryListenerConfiguration<>(() -> this, null, false, false)));
  }

  /** Writes this round's number, and tells whether everything works. */
  boolean passes(int round) {
    Map<Integer, Integer> entries = keys.stream().collect(Collectors.toMap(k -> k, k -> round));
    try {
      cache.putAll(entries);
      if (heard.values().stream().filter(its -> its == round).count() < KEYS_EACH * Fleet.SIZE) {
        return false;
      }
      caches.all().forEach(each -> each.invalidateAll(keys));
      return cache.getAll(keys).equals(entries);
    } catch (CacheException notYet) {
      return false;
    }
  }

  @Override
  public void onCreated(Iterable<CacheEntryEvent<? extends Integer, ? extends Integer>> events) {
    onUpdated(events);
  }

  @Override
  public void onUpdated(Iterable<CacheEntryEvent<? extends Integer, ? extends Integer>> events) {
    events.forEach(event -> heard.put(event.getKey(), event.getValue()));
  }
}
