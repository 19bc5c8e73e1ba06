package dev.keystamp.spring.internal.cache;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * On what terms a value is stored.
 *
 * @param ttl null for the cache's own
 */
public record Terms(@Nullable Duration ttl, List<String> tags) {
  /** The cache's own. */
  public static final Terms NONE = new Terms(null, List.of());
}
