package dev.keystamp;

/**
 * A value and the version that it has in the cache.
 *
 * @param value the caller's own copy
 * @param version grows with every write of the key and is not given out again, even after the entry
 *     has been removed, has expired or has been evicted
 * @param <V> the type of values
 */
public record Versioned<V>(V value, long version) {}
