package dev.keystamp.internal.store;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.script.ToolScript;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.spi.inspect.EntryState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks at records for a tool, live or not. Each method throws if Redis fails. */
public final class RecordInspector {
  private static final ToolScript INSPECT = new ToolScript("inspect");
  private static final int KEYS_AT_ONCE = 128;

  /**
   * What Redis has under a key.
   *
   * @param life its life left in milliseconds, or {@code Life.ETERNAL}
   * @param now the server's clock
   * @param envelope the record, if it was asked for
   */
  public record InspectedRecord(
      RedisKey key,
      EntryState state,
      long bytes,
      int schema,
      long life,
      long now,
      @Nullable Envelope envelope) {}

  private final Transport transport;

  public RecordInspector(Transport transport) {
    this.transport = transport;
  }

  /** Looks at these keys, in any order, without fetching their values. */
  public List<InspectedRecord> of(List<RedisKey> keys) {
    Map<Partition, List<RedisKey>> byPartition = new LinkedHashMap<>();
    keys.forEach(
        key -> byPartition.computeIfAbsent(key.partition(), none -> new ArrayList<>()).add(key));
    List<InspectedRecord> all = new ArrayList<>(keys.size());
    for (List<RedisKey> its : byPartition.values()) {
      for (int from = 0; from < its.size(); ) {
        List<InspectedRecord> some =
            ask(its.subList(from, Math.min(its.size(), from + KEYS_AT_ONCE)), false);
        all.addAll(some);
        from += some.size();
      }
    }
    return all;
  }

  /** Looks at one key, and fetches its record. */
  public InspectedRecord whole(RedisKey key) {
    return ask(List.of(key), true).get(0);
  }

  /** The last epoch that a restart or failover began in a partition within a day, or 0. */
  public long restoredEpoch(Partition partition) {
    byte[] key = partition.bookkeepingKey(Bytes.of("restored")).bytes().array();
    List<?> reply =
        (List<?>) new Servers(transport).ask(partition.hashSlot(), "MGET", key).orElseThrow();
    return reply.get(0) instanceof byte[] epoch && epoch.length == Long.BYTES
        ? ByteBuffer.wrap(epoch).getLong()
        : 0;
  }

  /** Answers for at least the first of these keys, which share a partition. */
  private List<InspectedRecord> ask(List<RedisKey> keys, boolean whole) {
    Partition partition = keys.get(0).partition();
    partition.requirePlaced();
    List<byte[]> names = new ArrayList<>(List.of(partition.control()));
    keys.forEach(key -> names.add(key.bytes().array()));
    List<?> reply =
        INSPECT.call(transport, names, List.of(new byte[4], Bytes.of(whole ? "1" : "0")));
    List<InspectedRecord> records = new ArrayList<>();
    Control control = Control.parse((byte[]) reply.get(1));
    for (int i = 2; i < reply.size(); i++) {
      List<?> fields = (List<?>) reply.get(i);
      EntryState state = EntryState.valueOf(Servers.text(fields.get(0)));
      byte[] record = (byte[]) fields.get(4);
      RedisKey key = keys.get(i - 2);
      Envelope envelope = whole || key.digested() ? Envelope.parse(record) : null;
      records.add(
          new InspectedRecord(
              key.namedBy(envelope),
              state == EntryState.MISSING || control.counts(record) ? state : EntryState.CLEARED,
              (Long) fields.get(1),
              ((Long) fields.get(2)).intValue(),
              (Long) fields.get(3),
              (Long) reply.get(0),
              whole ? envelope : null));
    }
    return records;
  }
}
