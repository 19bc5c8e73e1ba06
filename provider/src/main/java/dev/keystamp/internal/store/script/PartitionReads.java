package dev.keystamp.internal.store.script;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.store.history.PartitionHistory;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.ServerIdentity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges one partition's reads into commands, which are safe to send again. */
abstract class PartitionReads implements Batcher<Read, Found> {
  final Partition partition;
  final ClientIdentity caller;
  private final PartitionHistory history;

  PartitionReads(Partition partition, ClientIdentity caller, PartitionHistory history) {
    this.history = history;
    this.partition = partition;
    this.caller = caller;
  }

  /** Splits a reply, which starts with the control record unless it is empty. */
  abstract List<Found> results(List<Read> items, List<?> reply, Control control);

  @Override
  public final List<Found> results(
      List<Read> items, @Nullable Object reply, ServerIdentity server) {
    List<?> values = (List<?>) requireNonNull(reply);
    Control control = Control.parse(values.isEmpty() ? null : (byte[]) values.get(0));
    return history.admitsRead(server, control)
        ? results(items, values, control)
        : items.stream().map(item -> Found.ofOtherHistory(item.redisKey())).toList();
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
