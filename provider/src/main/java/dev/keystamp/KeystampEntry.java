package dev.keystamp;

import javax.cache.Cache;

/**
 * An entry from a cache's iterator. Get it with {@code entry.unwrap(KeystampEntry.class)}.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface KeystampEntry<K, V> extends Cache.Entry<K, V> {

  /** The entry's version, as in {@link Versioned}; 0 for an entry on its way to a writer. */
  long version();
}
