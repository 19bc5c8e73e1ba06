package dev.keystamp.internal.store;

import dev.keystamp.internal.transport.Batcher;

/** Merges one partition's reads into commands, which are safe to send again. */
abstract class PartitionReads implements Batcher<Read, Found> {
  final Partition partition;
  final Caller caller;

  PartitionReads(Partition partition, Caller caller) {
    this.partition = partition;
    this.caller = caller;
  }

  @Override
  public int slot() {
    return partition.hashSlot;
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
    return item.slot().key().array().length;
  }
}
