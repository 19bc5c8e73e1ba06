package dev.keystamp.cli;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.cli.StoredCache.Glimpse;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.transport.Transport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Counts the entries and memory of all caches under the prefix, in one scan of each master. */
final class Survey implements AutoCloseable {
  private static final String START = "0";
  private static final int PAGE = 512;

  /** What a cache has on one master. The memory includes its indexes and bookkeeping. */
  static final class Tally {
    long entries;
    long bytes;
  }

  private final Session session;
  private final Progress progress;
  private final Map<String, StoredCache> opened = new HashMap<>();
  private final SortedMap<String, SortedMap<String, Tally>> tallies = new TreeMap<>();
  private boolean weighs = true;
  private long scanned;

  Survey(Session session, Progress progress) {
    this.session = session;
    this.progress = progress;
  }

  /** The tallies by cache, then by master. */
  SortedMap<String, SortedMap<String, Tally>> run() {
    session.redis().masters().forEach(this::scan);
    return tallies;
  }

  /** False if Redis would not tell the memory of keys. */
  boolean weighed() {
    return weighs;
  }

  private void scan(String master, int slot) {
    String pattern = Layout.quoteGlob(Layout.rootOf(session.prefix())) + "*";
    String cursor = START;
    do {
      List<?> reply =
          (List<?>)
              session
                  .redis()
                  .ask(slot, "SCAN", cursor, "MATCH", pattern, "COUNT", PAGE)
                  .orElseThrow();
      cursor = Redis.text(reply.get(0));
      count(master, ((List<?>) reply.get(1)).stream().map(byte[].class::cast).toList());
      progress.report(
          () ->
              "Scanning %s: %d keys of %d caches so far"
                  .formatted(master, scanned, tallies.size()));
    } while (!cursor.equals(START));
  }

  private void count(String master, List<byte[]> page) {
    Map<String, List<byte[]>> keys = new HashMap<>();
    Map<String, List<byte[]>> entries = new HashMap<>();
    for (byte[] key : page) {
      Layout.placeOf(session.prefix(), key)
          .ifPresent(
              place -> {
                keys.computeIfAbsent(place.cache(), name -> new ArrayList<>()).add(key);
                if (place.entry()) {
                  entries.computeIfAbsent(place.cache(), name -> new ArrayList<>()).add(key);
                }
              });
    }
    keys.forEach(
        (cache, its) -> {
          Tally tally =
              tallies
                  .computeIfAbsent(cache, name -> new TreeMap<>())
                  .computeIfAbsent(master, name -> new Tally());
          tally.bytes += weigh(its);
          tally.entries += countLive(cache, entries.getOrDefault(cache, List.of()));
          scanned += its.size();
        });
  }

  private long countLive(String name, List<byte[]> keys) {
    StoredCache cache = opened.computeIfAbsent(name, each -> new StoredCache(session, each));
    Map<Integer, Partition> byHashSlot = new HashMap<>();
    cache.store().partitions().forEach(each -> byHashSlot.put(each.hashSlot(), each));
    List<RedisKey> slots = new ArrayList<>();
    for (byte[] key : keys) {
      Partition partition = byHashSlot.get(Transport.slotOf(key));
      if (partition != null) {
        slots.add(new RedisKey(partition, new Bytes(key)));
      }
    }
    return cache.glimpse(slots).stream().map(Glimpse::state).filter(State.LIVE::equals).count();
  }

  private long weigh(List<byte[]> keys) {
    if (!weighs) {
      return 0;
    }
    try {
      return session.redis().askEach(keys, "MEMORY", "USAGE", Redis.KEY).stream()
          .mapToLong(size -> (Long) size.orElse(0L))
          .sum();
    } catch (RedisAccessException e) {
      if (e instanceof RedisUnavailableException) {
        throw e;
      }
      weighs = false;
      session.terminal().note("Memory is left out, because MEMORY USAGE is refused.");
      return 0;
    }
  }

  @Override
  public void close() {
    opened.values().forEach(StoredCache::close);
  }
}
