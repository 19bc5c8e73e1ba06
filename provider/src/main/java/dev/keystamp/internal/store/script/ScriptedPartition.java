package dev.keystamp.internal.store.script;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.history.CacheHistory;
import dev.keystamp.internal.store.history.PartitionHistory;
import dev.keystamp.internal.store.history.Reconciler;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.transport.Batcher;
import org.jspecify.annotations.Nullable;

/** A partition with the batchers that carry its reads and operations. */
public final class ScriptedPartition extends Partition {
  private final PartitionHistory history;
  private final PlainReads plainReads;
  private final CheckedReads checkedReads;
  private final ScriptWrites writes;
  private final Reconciler reconciler;

  /** Makes a partition or, given the reason why Redis is away, the stand-in. */
  public ScriptedPartition(
      Layout layout,
      int number,
      int partitions,
      ClientIdentity caller,
      CacheHistory cache,
      @Nullable RedisAccessException away) {
    super(layout, number, partitions, caller, away);
    history = new PartitionHistory(cache, hashSlot());
    plainReads = new PlainReads(this, caller, history);
    checkedReads = new CheckedReads(this, caller, history);
    writes = new ScriptWrites(this, partitions, caller, history);
    // A batcher of its own keeps its operations out of callers' commands.
    Batcher<Op, Reply> alone = new ScriptWrites(this, partitions, caller, history);
    reconciler = new Reconciler(cache, layout, this, history, alone);
  }

  /** How another caller would send operations here. */
  ScriptWrites writesOf(ClientIdentity other, int partitions) {
    return new ScriptWrites(this, partitions, other, history);
  }

  /** What brings a partition into the history of its server. */
  public static Reconciler reconcilerOf(Partition partition) {
    return ((ScriptedPartition) partition).reconciler;
  }

  /** The batcher for a read: one MGET if it is to be plain, and otherwise the script. */
  public static Batcher<Read, Found> batcherOf(Read read, boolean plain) {
    ScriptedPartition partition = (ScriptedPartition) read.redisKey().partition();
    return plain ? partition.plainReads : partition.checkedReads;
  }

  /** The batcher for an operation. */
  public static Batcher<Op, Reply> batcherOf(Op op) {
    return ((ScriptedPartition) op.partition()).writes;
  }
}
