package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.ClearOps.Discard;
import dev.keystamp.internal.store.op.IndexOps.HoldGroup;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.RepairOps.RepairListed;
import dev.keystamp.internal.store.op.Routine;
import java.util.List;
import java.util.stream.Stream;

/**
 * Declares the bookkeeping keys that a script may touch, for the servers that ask for that. What
 * stays undeclared is only what a script finds in the data: an entry's former index keys, and the
 * entries that an index key or the list of expiries names.
 *
 * <p>Redis itself is not told of them. Most of them do not exist, and while a slot moves, Redis
 * Cluster turns away every command that names a key which the node does not have.
 */
final class SideKeys {
  private static final List<byte[]> OF_PARTITION =
      Stream.of("due", "journal", "restored", "nowhere").map(Bytes::of).toList();
  private static final byte[] EXPIRY_COPY = Bytes.of("x:");
  private static final byte[] HOLDERS = Bytes.of("h:");
  private static final byte[] GROUP_HOLDERS = Bytes.of("H:");

  private final Partition partition;
  private final List<byte[]> keys;

  private SideKeys(Partition partition, List<byte[]> keys) {
    this.partition = partition;
    this.keys = keys;
  }

  /** Appends those of {@code write.lua}, if the partition's server wants them. */
  static void ofWrites(Partition partition, List<Op> ops, List<byte[]> keys) {
    if (partition.dialect().declaresSideKeys()) {
      SideKeys side = new SideKeys(partition, keys);
      OF_PARTITION.forEach(side::add);
      ops.forEach(side::addFor);
    }
  }

  /** The same for {@code read.lua}, which touches them only to give an entry a new life. */
  static void ofReads(Partition partition, List<Read> reads, List<byte[]> keys) {
    if (partition.dialect().declaresSideKeys() && reads.stream().anyMatch(SideKeys::slides)) {
      SideKeys side = new SideKeys(partition, keys);
      OF_PARTITION.forEach(side::add);
      reads.stream()
          .filter(SideKeys::slides)
          .forEach(read -> side.add(EXPIRY_COPY, read.redisKey()));
    }
  }

  private static boolean slides(Read read) {
    return read.life() != Life.KEEP;
  }

  private void addFor(Op op) {
    if (op instanceof Op.OnKey onKey) {
      add(EXPIRY_COPY, onKey.key());
      if (op.routine().part() == Routine.Part.HOLDS) {
        add(HOLDERS, onKey.key());
      }
    }
    if (op instanceof HoldGroup hold) {
      add(Bytes.join(GROUP_HOLDERS, hold.indexKey()));
    } else if (op instanceof RepairListed repair) {
      add(repair.indexKey().array());
    } else if (op instanceof Discard discard) {
      add(discard.name());
    }
  }

  private void add(byte[] kind, RedisKey entry) {
    if (partition.holdsEntry(entry.bytes().array())) {
      add(Bytes.join(kind, entry.spelledName()));
    }
  }

  private void add(byte[] name) {
    keys.add(Bytes.join(partition.control(), name));
  }
}
