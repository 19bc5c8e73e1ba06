package dev.keystamp.internal.store.layout;

import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What this JVM last did to some keys of a partition, from which a miss can be explained. It is a
 * table of fixed size by the key's hash, so a later change of another key may take a key's place.
 * Times are the server's microseconds.
 */
public final class RecentChanges {
  /** What all partitions of a cache remember together, in 24 bytes each. */
  private static final int PLACES = 2048;

  private static final int FEWEST_PLACES = 256;

  /** The end of an entry that was removed. */
  public static final long REMOVED = 0;

  /** The end of an entry that has none, or one that this JVM does not know. */
  public static final long NO_END = Long.MAX_VALUE;

  /**
   * What is remembered of one key.
   *
   * @param changedAt when this JVM last stored or removed it, or 0 if that is not remembered
   * @param endsAt when what it stored was to expire, or {@link #REMOVED}
   * @param untouchedSince the time since which this JVM has not changed it for certain, 0 if there
   *     is none, or {@link #NO_END} if it has never written to the partition
   * @param forgottenUntil the time up to which a change of it may have been forgotten, or 0
   * @param clearedAt when this JVM last cleared the partition, or 0
   * @param restoredAt when it last found the partition emptied for a restart or failover, or 0
   */
  public record Memory(
      long changedAt,
      long endsAt,
      long untouchedSince,
      long forgottenUntil,
      long clearedAt,
      long restoredAt) {}

  /** A place's numbers stand side by side, so that a write touches one cache line. */
  private static final int NUMBERS = 3;

  private static final int HASH = 0;
  private static final int CHANGED_AT = 1;
  private static final int ENDS_AT = 2;

  private final int places;
  private long @Nullable [] table;
  private volatile long since;
  private long clearedAt;
  private long restoredAt;
  private int largestValue;

  RecentChanges(int partitions) {
    places = Math.max(FEWEST_PLACES, PLACES / Math.max(1, partitions));
  }

  /** Notes that a script of this JVM ran. */
  public void ran(long now) {
    if (since == 0) {
      synchronized (this) {
        since = since == 0 ? now : since;
      }
    }
  }

  /** Notes that this JVM stored a value of this size or, with {@link #REMOVED}, removed one. */
  public void changed(RedisKey key, long now, long endsAt, int bytes) {
    int hash = hashOf(key);
    int place = NUMBERS * Math.floorMod(hash, places);
    synchronized (this) {
      if (table == null) {
        table = new long[NUMBERS * places];
      }
      table[place + HASH] = hash;
      table[place + CHANGED_AT] = now;
      table[place + ENDS_AT] = endsAt;
      largestValue = Math.max(largestValue, bytes);
    }
  }

  public synchronized void cleared(long now) {
    clearedAt = now;
  }

  public synchronized void restored(long now) {
    restoredAt = now;
  }

  public Memory recall(RedisKey key) {
    int hash = hashOf(key);
    int place = NUMBERS * Math.floorMod(hash, places);
    synchronized (this) {
      if (table == null || table[place + CHANGED_AT] == 0) {
        return new Memory(0, 0, since == 0 ? NO_END : since, 0, clearedAt, restoredAt);
      }
      return table[place + HASH] == hash
          ? new Memory(
              table[place + CHANGED_AT], table[place + ENDS_AT], 0, 0, clearedAt, restoredAt)
          : new Memory(0, 0, 0, table[place + CHANGED_AT], clearedAt, restoredAt);
    }
  }

  /** The size of the largest value that was stored since the last call. */
  public synchronized int takeLargestValue() {
    int largest = largestValue;
    largestValue = 0;
    return largest;
  }

  private static int hashOf(RedisKey key) {
    CRC32C checksum = new CRC32C();
    checksum.update(key.bytes().array());
    return (int) checksum.getValue();
  }
}
