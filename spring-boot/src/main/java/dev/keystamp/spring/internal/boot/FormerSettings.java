package dev.keystamp.spring.internal.boot;

import dev.keystamp.spi.SettingsLayer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** What an application had configured for the cache that Keystamp replaces, in Keystamp's terms. */
final class FormerSettings {
  /** A life that was given for each write, for each access, or for both. */
  record Life(@Nullable Duration afterWrite, @Nullable Duration afterAccess) {
    static Life ofNanos(OptionalLong afterWrite, OptionalLong afterAccess) {
      return new Life(duration(afterWrite), duration(afterAccess));
    }

    private static @Nullable Duration duration(OptionalLong nanos) {
      return nanos.isPresent() ? Duration.ofNanos(nanos.getAsLong()) : null;
    }

    /** By bare name. Given both, the shorter as a {@code ttl} never keeps an entry for longer. */
    Map<String, String> settings() {
      if (afterWrite == null) {
        return afterAccess == null ? Map.of() : Map.of("tti", text(afterAccess));
      }
      boolean idlesSooner = afterAccess != null && afterAccess.compareTo(afterWrite) < 0;
      return Map.of("ttl", text(idlesSooner && afterAccess != null ? afterAccess : afterWrite));
    }

    private static String text(Duration life) {
      return life.toDays() >= 36_500 ? "none" : Math.max(1, life.toMillis()) + "ms";
    }
  }

  private final List<SettingsLayer> layers = new ArrayList<>();
  private final Map<String, Boolean> cachesNull = new HashMap<>();
  private boolean othersCacheNull = true;

  /** Stops start-up over something that Keystamp would otherwise drop. */
  static CacheException cannotTakeOver(String what, String remedy) {
    return new CacheException(
        "Keystamp is replacing the application's cache, but cannot take over %s. %s"
            .formatted(what, remedy));
  }

  /** Settings by bare name, for one cache or, with null, for all. A later call beats an earlier. */
  void set(@Nullable String cache, Map<String, String> settings, String origin) {
    String section = cache == null ? "keystamp.defaults." : "keystamp.cache.[" + cache + "].";
    Map<String, String> keys = new HashMap<>();
    settings.forEach((name, value) -> keys.put(section + name, value));
    add(SettingsLayer.ofProperties(keys, origin));
  }

  void add(SettingsLayer layer) {
    layers.add(layer);
  }

  /** Our keys start with the application's prefix, so an ACL or a clean-up for it covers them. */
  void prefix(String theirs, String origin) {
    if (!theirs.isEmpty()) {
      add(SettingsLayer.ofProperties(Map.of("keystamp.prefix", theirs + "keystamp"), origin));
    }
  }

  void cachesNull(@Nullable String cache, boolean caches) {
    if (cache == null) {
      othersCacheNull = caches;
    } else {
      cachesNull.put(cache, caches);
    }
  }

  boolean cachesNull(String cache) {
    return cachesNull.getOrDefault(cache, othersCacheNull);
  }

  List<SettingsLayer> layers() {
    return layers;
  }
}
