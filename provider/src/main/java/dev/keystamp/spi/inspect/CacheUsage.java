package dev.keystamp.spi.inspect;

import java.util.List;
import java.util.OptionalLong;

/** What one cache has in Redis. */
public record CacheUsage(String cache, List<Shard> shards) {

  /**
   * What it has on one master.
   *
   * @param entries those that applications are served
   * @param bytes the memory of all its keys, with indexes and bookkeeping; empty if Redis refuses
   *     {@code MEMORY USAGE}
   */
  public record Shard(String node, long entries, OptionalLong bytes) {}
}
