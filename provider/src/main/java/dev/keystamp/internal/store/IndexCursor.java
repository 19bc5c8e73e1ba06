package dev.keystamp.internal.store;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.SingleCommand.ServerReply;
import dev.keystamp.internal.transport.Transport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks over the entries that one partition's index key lists. */
final class IndexCursor extends Cursor {
  private final Partition partition;
  private final byte[] indexKey;

  private IndexCursor(Transport transport, Partition partition, byte[] indexKey) {
    super(transport, partition.hashSlot());
    this.partition = partition;
    this.indexKey = indexKey;
  }

  static Pages over(Transport transport, List<Partition> partitions, byte[] indexKey) {
    return Pages.of(
        transport,
        partitions,
        () -> partitions.stream().map(one -> new IndexCursor(transport, one, indexKey)).toList());
  }

  @Override
  List<Call<Command, ServerReply>> ask() {
    byte[] key = partition.bookkeepingKey(indexKey).bytes().array();
    return List.of(
        IndexName.isUnique(indexKey)
            ? call(partition.hashSlot(), Bytes.of("GET"), key)
            : call(partition.hashSlot(), Bytes.of("ZSCAN"), key, position, COUNT, Bytes.of("256")));
  }

  @Override
  boolean take(@Nullable Object reply, List<RedisKey> page) {
    if (IndexName.isUnique(indexKey)) {
      if (reply instanceof byte[] owner) {
        page.add(partition.entry(owner));
      }
      return false;
    }
    List<?> namesAndScores = scanned(reply);
    for (int i = 0; i < namesAndScores.size(); i += 2) {
      page.add(partition.entry((byte[]) namesAndScores.get(i)));
    }
    return !atEnd();
  }

  /** An index key of another type lists nothing, so no entry that has it is valid. */
  @Override
  boolean isEmptiness(RedisAccessException failure) {
    return String.valueOf(failure.getMessage()).contains("WRONGTYPE");
  }

  @Override
  List<IndexCursor> restart() {
    return List.of(new IndexCursor(transport, partition, indexKey));
  }
}
