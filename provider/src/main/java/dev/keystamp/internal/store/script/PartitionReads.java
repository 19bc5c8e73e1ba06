package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.transport.Batcher;

/** Merges one partition's reads into commands, which are safe to send again. */
abstract class PartitionReads implements Batcher<Read, Found> {
  final Partition partition;
  final ClientIdentity caller;

  PartitionReads(Partition partition, ClientIdentity caller) {
    this.partition = partition;
    this.caller = caller;
  }

  @Override
  public int slot() {
    return partition.hashSlot();
  }

  @Override
  public boolean repeatable() {
    return true;
  }

  @Override
  public int maxItems() {
    return partition.batchItems();
  }

  @Override
  public int weight(Read item) {
    return item.redisKey().bytes().array().length;
  }
}
