package dev.keystamp.internal.engine.scan;

import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/**
 * The keys that an iterator has met, as 127-bit fingerprints. A walk names a key twice when Redis
 * shrinks its table, and all of them when it starts again on another server, so something has to be
 * remembered of each. This takes at most 43 bytes a key, however long the keys are.
 */
final class SeenKeys {
  private static final XXHash64 HASH = XXHashFactory.safeInstance().hash64();
  private static final long SECOND_SEED = 0x9E3779B97F4A7C15L;

  /** Pairs of numbers in an open-addressed table. The first of an empty pair is 0. */
  private long[] table = new long[32];

  private int size;

  /** Notes a key, and tells whether it is new. */
  boolean add(byte[] key) {
    long first = HASH.hash(key, 0, key.length, 0) | Long.MIN_VALUE;
    if (!insert(table, first, HASH.hash(key, 0, key.length, SECOND_SEED))) {
      return false;
    }
    if (++size > table.length / 8 * 3) {
      long[] larger = new long[2 * table.length];
      for (int at = 0; at < table.length; at += 2) {
        if (table[at] != 0) {
          insert(larger, table[at], table[at + 1]);
        }
      }
      table = larger;
    }
    return true;
  }

  private static boolean insert(long[] table, long first, long second) {
    int mask = table.length - 2;
    int at = (int) first & mask;
    for (; table[at] != 0; at = (at + 2) & mask) {
      if (table[at] == first && table[at + 1] == second) {
        return false;
      }
    }
    table[at] = first;
    table[at + 1] = second;
    return true;
  }
}
