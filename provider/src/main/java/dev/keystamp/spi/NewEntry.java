package dev.keystamp.spi;

import dev.keystamp.Index;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value to store, and on what terms.
 *
 * @param value null if there is no such row. A fill remembers that for {@code load.absent-ttl}, and
 *     a put evicts.
 * @param ttl its life; null for that of a loaded entry in this cache, which always ends
 * @param groups the groups that it is in, besides those that the cache's indexes find in the value
 * @param <V> the type of values
 */
public record NewEntry<V>(@Nullable V value, @Nullable Duration ttl, List<Group> groups) {
  /**
   * The entries that have one key in one index. Unless the cache's configuration has that index,
   * evicting the group clears the cache.
   */
  public record Group(Index<?, ?> index, Object key) {
    private static final Index<?, ?> TAGS = Index.<Object, Object>tags("#tag", value -> List.of());

    /** The entries that were stored with this tag. It needs no index in the configuration. */
    public static Group tag(Object tag) {
      return new Group(TAGS, tag);
    }
  }

  /** Refuses a life that is not positive. */
  public NewEntry {
    if (ttl != null && (ttl.isNegative() || ttl.isZero())) {
      throw new IllegalArgumentException("A time to live must be positive, but is " + ttl);
    }
    groups = List.copyOf(groups);
  }

  /** A value on the cache's own terms. */
  public static <V> NewEntry<V> of(@Nullable V value) {
    return new NewEntry<V>(value, null, List.of());
  }

  /** The same with a life of its own. */
  public NewEntry<V> living(Duration life) {
    return new NewEntry<V>(value, life, groups);
  }

  /** The same in one more group. */
  public NewEntry<V> in(Group group) {
    List<Group> more = new ArrayList<>(groups);
    more.add(group);
    return new NewEntry<V>(value, ttl, more);
  }
}
