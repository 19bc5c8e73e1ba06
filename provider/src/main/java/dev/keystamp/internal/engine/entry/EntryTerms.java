package dev.keystamp.internal.engine.entry;

import dev.keystamp.spi.NewEntry;
import java.time.Duration;
import java.util.List;

/**
 * On what terms a copy of a row is stored.
 *
 * @param life from {@link Expiry#lifeOf}, or {@link Expiry#BY_POLICY}
 * @param groups those that it is in, besides what the cache's indexes find in its value
 */
public record EntryTerms(long life, List<NewEntry.Group> groups) {
  public static final EntryTerms DEFAULT = new EntryTerms(Expiry.BY_POLICY, List.of());

  public static EntryTerms of(NewEntry<?> entry) {
    Duration ttl = entry.ttl();
    return new EntryTerms(ttl == null ? Expiry.BY_POLICY : Expiry.lifeOf(ttl), entry.groups());
  }
}
