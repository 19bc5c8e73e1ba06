package dev.keystamp.internal.inspect;

import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.store.PrefixScan;
import dev.keystamp.internal.store.Servers;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.inspect.CacheUsage;
import dev.keystamp.spi.inspect.CacheUsage.Shard;
import dev.keystamp.spi.inspect.Inspector.SurveyProgress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** Counts the entries and memory of all caches under the prefix, in one scan of each master. */
final class Survey implements AutoCloseable {
  private final ManagerRuntime runtime;
  private final Map<String, StoredCache> opened = new HashMap<>();

  /** By cache, and then by master. */
  private final Map<String, Map<String, Shard>> shards = new TreeMap<>();

  private long scanned;

  Survey(ManagerRuntime runtime) {
    this.runtime = runtime;
  }

  List<CacheUsage> run(SurveyProgress progress) {
    new Servers(runtime.transport())
        .masters()
        .forEach((master, slot) -> scan(master, slot, progress));
    return shards.entrySet().stream()
        .map(cache -> new CacheUsage(cache.getKey(), List.copyOf(cache.getValue().values())))
        .toList();
  }

  private void scan(String master, int slot, SurveyProgress progress) {
    PrefixScan scan = new PrefixScan(runtime.transport(), runtime.settings().prefix(), slot);
    while (!scan.finished()) {
      scan.next()
          .forEach(
              (cache, keys) -> {
                Shard part = new Shard(master, countLive(cache, keys), scan.weigh(keys));
                shards
                    .computeIfAbsent(cache, none -> new TreeMap<>())
                    .merge(master, part, Survey::sum);
                scanned += keys.size();
              });
      progress.reached(master, scanned, shards.size());
    }
  }

  private static Shard sum(Shard one, Shard other) {
    return new Shard(
        one.node(),
        one.entries() + other.entries(),
        one.bytes().isPresent() && other.bytes().isPresent()
            ? OptionalLong.of(one.bytes().getAsLong() + other.bytes().getAsLong())
            : OptionalLong.empty());
  }

  private long countLive(String name, List<byte[]> keys) {
    StoredCache cache = opened.computeIfAbsent(name, each -> new StoredCache(runtime, each));
    List<RedisKey> entries = new ArrayList<>();
    for (Partition partition : cache.store().partitions()) {
      keys.stream()
          .filter(partition::holdsEntry)
          .forEach(key -> entries.add(new RedisKey(partition, new Bytes(key))));
    }
    return cache.live(entries).size();
  }

  @Override
  public void close() {
    opened.values().forEach(StoredCache::close);
  }
}
