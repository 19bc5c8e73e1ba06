package dev.keystamp.cdc.internal.plan;

import dev.keystamp.cdc.internal.db.Columns;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.inspect.Finding;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How each cache that can be followed is followed.
 *
 * @param time Redis's clock before the wishes and the catalog were read
 * @param findings why the others cannot be
 */
public record Plan(long time, List<CachePlan> caches, List<Finding> findings) {
  /** The forms of keys that it invalidates. */
  public Set<KeyPattern> patterns() {
    return caches.stream().flatMap(each -> each.patterns().stream()).collect(Collectors.toSet());
  }

  /** What has to be read from the log. */
  public Columns columns() {
    Columns all = new Columns();
    caches.forEach(each -> all.addAll(each.columns()));
    return all;
  }

  /** Whether it has that cache, with the same tables. */
  public boolean follows(CachePlan other) {
    return caches.stream()
        .anyMatch(each -> each.cache().equals(other.cache()) && each.mark().equals(other.mark()));
  }
}
