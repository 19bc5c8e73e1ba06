package dev.keystamp.examples.demo;

import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.spi.inspect.CacheUsage;
import dev.keystamp.spi.inspect.EntrySize;
import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.Inspector;
import dev.keystamp.spi.inspect.StoredEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheManager;

/** The caches under the configured prefix, seen as a tool sees them. Closing destroys them. */
final class OwnCaches implements AutoCloseable {
  // A provider of its own, since the examples close the default one's manager.
  private final CacheManager manager = new KeystampCachingProvider().getCacheManager();
  private final Inspector inspector = Inspector.of(manager);

  /** Fails if Redis cannot be reached, before anything has been written. */
  OwnCaches() {
    names();
  }

  /** A line for each cache, and below it one for each entry and each of its index keys. */
  List<String> describe() {
    List<String> lines = new ArrayList<>();
    for (String name : names()) {
      lines.add(name);
      try (InspectedCache cache = inspector.open(name).orElseThrow()) {
        List<EntrySize> entries = new ArrayList<>();
        cache.entries().forEachRemaining(entries::addAll);
        entries.forEach(each -> cache.entry(each.key()).ifPresent(entry -> describe(entry, lines)));
      }
    }
    return lines;
  }

  private static void describe(StoredEntry entry, List<String> lines) {
    Duration life = entry.lifeLeft();
    lines.add(
        "  %s: %s, %d bytes, %s"
            .formatted(
                entry.key().text(),
                life == null ? "no TTL" : "TTL " + life.toSeconds() + " s",
                entry.bytes(),
                entry.content() instanceof StoredEntry.Decoded decoded ? decoded.value() : "?"));
    entry.indexKeys().forEach(key -> lines.add("    " + key.index() + " = " + key.key().text()));
  }

  private List<String> names() {
    return inspector.survey((master, keys, caches) -> {}).stream().map(CacheUsage::cache).toList();
  }

  @Override
  public void close() {
    try (manager) {
      names().forEach(manager::destroyCache);
    }
  }
}
