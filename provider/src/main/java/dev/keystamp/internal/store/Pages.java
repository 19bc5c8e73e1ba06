package dev.keystamp.internal.store;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Transport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Walks over entries' keys in bounded steps, on all nodes at once. A key that is there throughout
 * comes at least once. One thread uses it at a time.
 */
public final class Pages {
  private static final byte[] START = Bytes.of("0");
  private static final byte[] COUNT = Bytes.of("COUNT");

  private final Transport transport;
  private List<Cursor> open;

  Pages(Transport transport, List<Cursor> cursors) {
    this.transport = transport;
    this.open = cursors;
  }

  /** Whether the walk has reached its end. */
  public boolean finished() {
    return open.isEmpty();
  }

  /** Takes one step, which may find nothing, and throws if a node fails. */
  public List<RedisKey> next() {
    return next(
        failure -> {
          throw failure;
        });
  }

  /** Takes one step, which may find nothing. A node that fails is reported and left out. */
  public List<RedisKey> next(Consumer<RedisAccessException> onFailure) {
    RedisAccessException away = open.isEmpty() ? null : open.get(0).partition.away();
    if (away != null) {
      open = List.of();
      onFailure.accept(away);
    }
    List<Call<List<byte[]>, Optional<Object>>> calls = new ArrayList<>();
    for (Cursor cursor : open) {
      calls.add(new Call<>(new SingleCommand(cursor.partition.hashSlot()), cursor.command()));
    }
    transport.run(calls);
    List<RedisKey> page = new ArrayList<>();
    List<Cursor> unfinished = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      RedisAccessException failure = calls.get(i).failure();
      if (failure != null) {
        // An index key of another type lists nothing, so no entry that has it is valid.
        if (!String.valueOf(failure.getMessage()).contains("WRONGTYPE")) {
          onFailure.accept(failure);
        }
      } else if (open.get(i).advance(calls.get(i).result().orElse(List.of()), page)) {
        unfinished.add(open.get(i));
      }
    }
    open = unfinished;
    return page;
  }

  /** A position in one node's or one index key's part of the walk. */
  abstract static class Cursor {
    private final Partition partition;
    byte[] position = START;

    Cursor(Partition partition) {
      this.partition = partition;
    }

    abstract List<byte[]> command();

    abstract void collect(List<?> items, List<RedisKey> page);

    /** Adds a reply's keys to the page, and tells whether more may follow. */
    boolean advance(Object reply, List<RedisKey> page) {
      List<?> parts = (List<?>) reply;
      position = (byte[]) parts.get(0);
      collect((List<?>) parts.get(1), page);
      return !Arrays.equals(position, START);
    }
  }

  /** The entries of partitions that share a node. */
  static final class Keyspace extends Cursor {
    private final List<Partition> partitions;
    private final byte[] pattern;

    Keyspace(List<Partition> partitions, byte[] pattern) {
      super(partitions.get(0));
      this.partitions = partitions;
      this.pattern = pattern;
    }

    @Override
    List<byte[]> command() {
      return List.of(
          Bytes.of("SCAN"), position, Bytes.of("MATCH"), pattern, COUNT, Bytes.of("512"));
    }

    @Override
    void collect(List<?> items, List<RedisKey> page) {
      for (Object item : items) {
        for (Partition partition : partitions) {
          if (partition.holdsEntry((byte[]) item)) {
            page.add(new RedisKey(partition, new Bytes((byte[]) item)));
          }
        }
      }
    }
  }

  /** The entries that one partition's index key lists. */
  static final class Listed extends Cursor {
    private final RedisKey indexKey;
    private final boolean unique;

    Listed(Partition partition, byte[] indexKey) {
      super(partition);
      this.indexKey = partition.bookkeepingKey(indexKey);
      this.unique = IndexName.isUnique(indexKey);
    }

    @Override
    List<byte[]> command() {
      byte[] key = indexKey.bytes().array();
      return unique
          ? List.of(Bytes.of("GET"), key)
          : List.of(Bytes.of("ZSCAN"), key, position, COUNT, Bytes.of("256"));
    }

    @Override
    boolean advance(Object reply, List<RedisKey> page) {
      if (unique && reply instanceof byte[] owner) {
        collect(List.of(owner), page);
      }
      return !unique && super.advance(reply, page);
    }

    @Override
    void collect(List<?> items, List<RedisKey> page) {
      for (int i = 0; i < items.size(); i += 2) {
        page.add(indexKey.partition().entry((byte[]) items.get(i)));
      }
    }
  }
}
