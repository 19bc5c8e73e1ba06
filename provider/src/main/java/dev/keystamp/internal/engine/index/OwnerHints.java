package dev.keystamp.internal.engine.index;

import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Partition;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.zip.CRC32;

/**
 * Remembers in which of a cluster's partitions a unique key was last found, so that a look-up asks
 * that one first. The partition has the truth, so hints need no keys and may overwrite each other.
 *
 * <p>Asking one partition cannot reveal a second owner. A written entry needs no such check, since
 * it takes its keys from the others before its write returns. A loaded one may be about to be
 * withdrawn, so it counts only in the version that a look-up in all partitions has found alone.
 */
final class OwnerHints {
  private static final int FEWEST = 1 << 12;
  private static final int MOST = 1 << 21;

  /** Each has 24 bits of the key's hash, 32 of the version, and the partition's number plus 1. */
  private volatile AtomicLongArray hints = new AtomicLongArray(0);

  /** How often another key's hint was overwritten. Threads may race on it. */
  private int displaced;

  /** The number of the partition to ask first, or -1. */
  int partitionOf(byte[] indexKey) {
    return (int) (hintOf(hash(indexKey)) & 0xff) - 1;
  }

  /** Whether an entry that the hinted partition has answered with is the key's only owner. */
  boolean confirms(byte[] indexKey, Envelope entry) {
    return !entry.has(Envelope.Flag.LOADED)
        || (int) (hintOf(hash(indexKey)) >>> 8) == (int) entry.version();
  }

  /** Notes the only owner that a look-up in all partitions has found. */
  void note(byte[] indexKey, Partition partition, Envelope entry) {
    AtomicLongArray table = hints;
    if (displaced >= table.length() / 32 && table.length() < MOST) {
      table = grown(table);
    }
    long hash = hash(indexKey);
    long hint = (hash << 40) | ((entry.version() & 0xffffffffL) << 8) | (partition.number() + 1);
    int place = placeOf(hint, table);
    // A key may have either of two neighbouring places.
    if (table.get(place) != 0 && !sameKey(table.get(place), hint)) {
      place ^= 1;
    }
    long old = table.getAndSet(place, hint);
    displaced += old != 0 && !sameKey(old, hint) ? 1 : 0;
  }

  private AtomicLongArray grown(AtomicLongArray old) {
    AtomicLongArray table = new AtomicLongArray(Math.min(MOST, Math.max(FEWEST, 4 * old.length())));
    for (int i = 0; i < old.length(); i++) {
      long hint = old.get(i);
      if (hint != 0 && !table.compareAndSet(placeOf(hint, table), 0, hint)) {
        table.set(placeOf(hint, table) ^ 1, hint);
      }
    }
    displaced = 0;
    hints = table;
    return table;
  }

  private long hintOf(long hash) {
    AtomicLongArray table = hints;
    for (int side = 0; side < 2 && table.length() > 0; side++) {
      long hint = table.get(placeOf(hash << 40, table) ^ side);
      if (sameKey(hint, hash << 40)) {
        return hint;
      }
    }
    return 0;
  }

  private static boolean sameKey(long one, long other) {
    return (one ^ other) >>> 40 == 0;
  }

  private static int placeOf(long hint, AtomicLongArray table) {
    return (int) (hint >>> 40) & (table.length() - 1);
  }

  private static long hash(byte[] indexKey) {
    CRC32 crc = new CRC32();
    crc.update(indexKey);
    return (crc.getValue() * 0x9E3779B97F4A7C15L) >>> 40;
  }
}
