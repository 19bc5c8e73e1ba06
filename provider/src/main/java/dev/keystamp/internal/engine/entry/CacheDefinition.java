package dev.keystamp.internal.engine.entry;

import dev.keystamp.Index;
import dev.keystamp.internal.config.CacheSettings;
import java.util.List;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/**
 * All that an engine is built from.
 *
 * @param readThrough the loader that reads use, if any
 * @param writeThrough the writer that writes use, if any
 */
public record CacheDefinition<K, V>(
    String name,
    Class<K> keyType,
    Class<V> valueType,
    CacheSettings settings,
    List<Index<V, ?>> indexes,
    ExpiryPolicy policy,
    @Nullable CacheLoader<K, V> readThrough,
    @Nullable CacheWriter<K, V> writeThrough,
    Purpose purpose) {

  /** What the cache is used for. */
  public enum Purpose {
    GENERAL,
    /** Only the follower's invalidations, for a cache that other JVMs have opened. */
    FOLLOWER,
    /** It is filled by transactions, so it always keeps a journal. */
    TRANSACTIONS,
    /** The same, on one node, so that the times of all its keys come from one clock. */
    TRANSACTIONS_ON_ONE_CLOCK
  }
}
