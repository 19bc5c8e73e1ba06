package dev.keystamp.internal.store.script;

import dev.keystamp.RedisAccessException;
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
  private final PlainReads plainReads;
  private final CheckedReads checkedReads;
  private final ScriptWrites writes;

  /** Makes a partition or, given the reason why Redis is away, the stand-in. */
  public ScriptedPartition(
      Layout layout,
      int number,
      int partitions,
      ClientIdentity caller,
      @Nullable RedisAccessException away) {
    super(layout, number, caller, away);
    plainReads = new PlainReads(this, caller);
    checkedReads = new CheckedReads(this, caller);
    writes = new ScriptWrites(this, partitions, caller);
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
