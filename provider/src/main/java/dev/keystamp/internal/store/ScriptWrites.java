package dev.keystamp.internal.store;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.store.Reply.Holder;
import dev.keystamp.internal.store.Reply.Receipt;
import dev.keystamp.internal.store.Reply.Status;
import dev.keystamp.internal.store.Wire.Follows;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Command;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends operations through {@code entries.lua} or {@code partition.lua}. */
final class ScriptWrites implements Batcher<Op, Reply> {
  private static final Status[] STATUSES = Status.values();
  private static final int STATUS_BITS = Reply.EXISTED - 1;
  private static final long FOR_GOOD_MICROS = TimeUnit.DAYS.toMicros(3650);

  /** An index key costs the script about as much time as this many bytes of a value. */
  private static final int INDEX_KEY_WEIGHT = 256;

  private final Partition partition;
  private final Caller caller;
  private final boolean wholePartition;
  private final byte[] indexList;
  private final long timeoutMicros;

  ScriptWrites(Partition partition, Caller caller, boolean wholePartition) {
    this.partition = partition;
    this.caller = caller;
    this.wholePartition = wholePartition;
    ByteArrayOutputStream list = new ByteArrayOutputStream();
    caller.indexes().forEach(index -> list.writeBytes(index.listed()));
    indexList = list.toByteArray();
    timeoutMicros = TimeUnit.MICROSECONDS.convert(caller.timeout());
  }

  @Override
  public int slot() {
    return partition.hashSlot;
  }

  @Override
  public boolean repeatable() {
    return false;
  }

  @Override
  public int maxItems() {
    return partition.batchItems();
  }

  @Override
  public int weight(Op op) {
    Slot slot = op.slot();
    return op.bodyBytes().length
        + (slot == null ? 0 : slot.key().array().length)
        + INDEX_KEY_WEIGHT * op.indexKeys().size();
  }

  @Override
  public Command command(List<Op> ops) {
    List<byte[]> keys = new ArrayList<>(ops.size() + 1);
    List<byte[]> arguments = new ArrayList<>(ops.size() + 1);
    keys.add(partition.control);
    arguments.add(plan(ops));
    for (Op op : ops) {
      Slot slot = op.slot();
      keys.add(slot == null ? partition.control : slot.key().array());
      arguments.add(op.bodyBytes());
      partition.sawValue(op.bodyBytes().length);
    }
    for (Op op : ops) {
      for (byte[] indexKey : op.indexKeys()) {
        keys.add(Bytes.join(partition.control, indexKey));
      }
    }
    return new Command.Eval(wholePartition ? Scripts.PARTITION : Scripts.ENTRIES, keys, arguments);
  }

  /**
   * A write that lingers in the network must not land after its caller has seen it fail. While the
   * server's clock is unknown the deadline lies in the past, so the script only tells the time.
   */
  private byte[] plan(List<Op> ops) {
    long now = partition.clock().atLeast(System.nanoTime());
    ByteBuffer plan =
        ByteBuffer.allocate(36 + indexList.length + ops.size() * (2 + Op.FIELD_BYTES))
            .putLong(caller.id())
            .putLong(now + timeoutMicros)
            .putLong(caller.journalled() ? FOR_GOOD_MICROS : 0)
            .putInt(caller.schema())
            .putInt(caller.database())
            .putShort((short) ops.size())
            .putShort((short) indexList.length)
            .put(indexList);
    int first = 0;
    for (int next = 1; next <= ops.size(); next++) {
      if (next == ops.size() || !ops.get(next).sharesFields(ops.get(first))) {
        ops.get(first).writeFields(plan.putShort((short) (next - first)));
        first = next;
      }
    }
    return plan.hasRemaining() ? Arrays.copyOf(plan.array(), plan.position()) : plan.array();
  }

  @Override
  public List<Reply> results(List<Op> ops, @Nullable Object reply) {
    List<?> values = (List<?>) Objects.requireNonNull(reply);
    long now = (Long) values.get(0);
    long nanos = System.nanoTime();
    partition.clock().observe(now, nanos);
    if (values.size() == 1) {
      return Collections.nCopies(
          ops.size(), new Reply(Status.LATE, 0, 0, null, Receipt.NONE, null));
    }
    Receipt receipt = receipt(values, ops.size(), now, nanos);
    List<Reply> replies = new ArrayList<>(ops.size());
    for (int at = 1; replies.size() < ops.size(); ) {
      int code = ((Long) values.get(at++)).intValue();
      long stamp = (code & Follows.STAMP) == 0 ? now : (Long) values.get(at++);
      Envelope found =
          (code & Follows.RECORD) == 0 ? null : Envelope.parse((byte[]) values.get(at++));
      replies.add(new Reply(STATUSES[code & STATUS_BITS], code, stamp, found, receipt, null));
    }
    return replies;
  }

  private static Receipt receipt(List<?> values, int count, long now, long nanos) {
    int at = 1;
    for (int i = 0; i < count; i++) {
      at += 1 + Long.bitCount((Long) values.get(at) & (Follows.STAMP | Follows.RECORD));
    }
    return at == values.size()
        ? new Receipt(now, 0, List.of())
        : new Receipt(now, (Long) values.get(at), holders((byte[]) values.get(at + 1), now, nanos));
  }

  private static List<Holder> holders(byte[] packed, long now, long nanos) {
    if (packed.length == 0) {
      return List.of();
    }
    List<Holder> holders = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(packed); in.hasRemaining(); ) {
      long id = in.getLong();
      // A server whose clock went back would otherwise make the writer wait for the difference.
      long micros = Math.min(in.getLong() - now, Wire.Format.NEAR_LEASE_MILLIS * 1000L);
      holders.add(new Holder(id, nanos + micros * 1000));
    }
    return holders;
  }
}
