package dev.keystamp.internal.store.layout;

import dev.keystamp.RedisAccessException;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The part of a cache that shares one hash slot and one control record. Until Redis has first
 * answered, the number of partitions is unknown, and a stand-in on which everything fails holds all
 * keys.
 */
public abstract class Partition {
  /** Every partition's number is below this. */
  public static final int NUMBERS = Layout.CLUSTER_PARTITIONS + 1;

  /** The number of the stand-in. */
  public static final int STAND_IN = Layout.CLUSTER_PARTITIONS;

  /** What one command may move, going by the largest value seen. */
  private static final int BATCH_BYTES = 2 << 20;

  private static final int BATCH_ITEMS = 256;

  private final @Nullable RedisAccessException away;
  private final int hashSlot;
  private final int database;
  private final byte[] control;
  private final int number;
  private final byte[] entryStem;
  private final Supplier<Dialect> dialect;
  private final ServerClock clock = new ServerClock();
  private final RecentChanges changes;

  private volatile boolean journalled;

  /** Only a hint, so threads may race on it. */
  private int largestValue = 1;

  protected Partition(
      Layout layout,
      int number,
      int partitions,
      ClientIdentity caller,
      @Nullable RedisAccessException away) {
    this.away = away;
    this.changes = new RecentChanges(partitions);
    this.number = number;
    this.database = caller.database();
    String stem = layout.stemOf(number);
    hashSlot = layout.slotOf(number);
    control = Bytes.of(stem + "#");
    entryStem = Bytes.of(stem + ":");
    dialect = layout.dialect;
  }

  /** Its position among the cache's partitions. */
  public int number() {
    return number;
  }

  /** Whether this is a real partition, and not the stand-in. */
  public boolean placed() {
    return away == null;
  }

  /** Why this is the stand-in, or null. */
  public @Nullable RedisAccessException away() {
    return away;
  }

  /** The key of its control record, which nobody changes. */
  public byte[] control() {
    return control;
  }

  /**
   * The channel with this name. A server's databases share channels, so the name has the number.
   */
  public byte[] channel(String name) {
    return Bytes.join(control, Bytes.of(database == 0 ? name : name + "@" + database));
  }

  /** Throws if this is the stand-in. */
  public void requirePlaced() {
    if (away != null) {
      throw away;
    }
  }

  /** The hash slot of all its keys. */
  public int hashSlot() {
    return hashSlot;
  }

  /** The dialect of its server, as far as that is known. */
  public Dialect dialect() {
    return dialect.get();
  }

  /** The clock of the server that holds it. */
  public ServerClock clock() {
    return clock;
  }

  /** Has every later script keep the journal running for good. */
  public void keepJournal() {
    if (!journalled) {
      journalled = true;
    }
  }

  public boolean journalled() {
    return journalled;
  }

  /** What this JVM remembers of its own writes here. */
  public RecentChanges changes() {
    return changes;
  }

  /** The entry with this name, as scripts and messages spell it. */
  public RedisKey entry(byte[] name) {
    return new RedisKey(this, new Bytes(Bytes.join(entryStem, name)));
  }

  /** The bookkeeping key, such as an index key, with this name. */
  public RedisKey bookkeepingKey(byte[] name) {
    return new RedisKey(this, new Bytes(Bytes.join(control, name)));
  }

  public boolean holdsEntry(byte[] key) {
    int stem = entryStem.length;
    return key.length > stem && Arrays.equals(key, 0, stem, entryStem, 0, stem);
  }

  public void sawValue(int size) {
    if (size > largestValue) {
      largestValue = size;
    } else if (largestValue > BATCH_BYTES / BATCH_ITEMS) {
      largestValue -= largestValue >> 8;
    }
  }

  /** How many keys one command may name. */
  public int batchItems() {
    return Math.max(1, Math.min(BATCH_ITEMS, BATCH_BYTES / largestValue));
  }
}
