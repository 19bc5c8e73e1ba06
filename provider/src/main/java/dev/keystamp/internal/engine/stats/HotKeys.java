package dev.keystamp.internal.engine.stats;

import dev.keystamp.internal.store.layout.RedisKey;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds the frequent keys of a stream in fixed memory, by the method of Misra and Gries. When there
 * is one key too many, every count goes down by the least. So a count is never too high, and is too
 * low by at most the stream's weight over {@value #ROOM}. One thread uses it at a time.
 */
final class HotKeys {
  private static final int ROOM = 128;

  private final Map<RedisKey, Long> counts = new HashMap<>();

  void add(RedisKey key, long weight) {
    counts.merge(key, weight, Long::sum);
    if (counts.size() > ROOM) {
      long least = Collections.min(counts.values());
      counts.values().removeIf(count -> count == least);
      counts.replaceAll((kept, count) -> count - least);
    }
  }

  void addTo(Map<RedisKey, Long> sums) {
    counts.forEach((key, count) -> sums.merge(key, count, Long::sum));
  }
}
