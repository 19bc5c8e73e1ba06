package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.history.History;
import dev.keystamp.internal.store.history.PartitionHistory;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.HistoryOps.Reconciling;
import dev.keystamp.internal.store.op.LoadOps.Filling;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Holder;
import dev.keystamp.internal.store.op.Reply.Receipt;
import dev.keystamp.internal.store.op.Reply.Status;
import dev.keystamp.internal.store.op.Routine;
import dev.keystamp.internal.store.op.TouchOps.Touch;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.ServerIdentity;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends operations through {@code write.lua}. */
final class ScriptWrites implements Batcher<Op, Reply> {
  private static final Status[] STATUSES = Status.values();
  private static final int STATUS_BITS = Reply.EXISTED - 1;
  private static final long FOR_GOOD_MICROS = TimeUnit.DAYS.toMicros(3650);

  /** An index key costs the script about as much time as this many bytes of a value. */
  private static final int INDEX_KEY_WEIGHT = 256;

  /** What comes after a status in the reply, as bits above those of {@link Reply}. */
  public static final class Trailer {
    public static final int STAMP = 256;
    public static final int RECORD = 512;

    private Trailer() {}
  }

  private final Partition partition;
  private final int partitions;
  private final ClientIdentity caller;
  private final PartitionHistory history;
  private final byte[] indexList;
  private final long timeoutMicros;

  ScriptWrites(
      Partition partition, int partitions, ClientIdentity caller, PartitionHistory history) {
    this.history = history;
    this.partitions = partitions;
    this.partition = partition;
    this.caller = caller;

    ByteArrayOutputStream list = new ByteArrayOutputStream();
    caller.indexes().forEach(index -> list.writeBytes(index.listed()));
    indexList = list.toByteArray();
    timeoutMicros = TimeUnit.MICROSECONDS.convert(caller.timeout());
  }

  @Override
  public int slot() {
    return partition.hashSlot();
  }

  @Override
  public boolean repeatable() {
    return false;
  }

  @Override
  public boolean commute(List<Op> ops) {
    Set<Bytes> touched = new HashSet<>();
    return ops.stream()
        .allMatch(
            op ->
                op instanceof Op.OnKey onKey
                    && touched.add(onKey.key().bytes())
                    && op.content().indexKeys().stream()
                        .filter(IndexName::isUnique)
                        .map(Bytes::new)
                        .allMatch(touched::add));
  }

  @Override
  public int maxItems() {
    return partition.batchItems();
  }

  @Override
  public int weight(Op op) {
    Content content = op.content();
    return content.body().bytes().length
        + keyOf(op).length
        + INDEX_KEY_WEIGHT * content.indexKeys().size();
  }

  private static byte[] bodyOf(Op op, Content content) {
    RedisKey key = op.key();
    return (key != null && key.digested()
            ? content.body().withLongName(key.name())
            : content.body())
        .bytes();
  }

  private byte[] keyOf(Op op) {
    RedisKey key = op.key();
    return key != null ? key.bytes().array() : partition.control();
  }

  @Override
  public Command command(List<Op> ops, ServerIdentity server) {
    if (ops.get(0) instanceof Reconciling only) {
      return command(ops, History.UNKNOWN, false, only.history() == History.of(server));
    }
    boolean traced = history.tracesAt(server) && changeSource(ops);
    return command(ops, history.expectedAt(server), traced, history.admits(server));
  }

  /** Whether the loss of one of them could bring back what a caller has replaced. */
  private static boolean changeSource(List<Op> ops) {
    for (Op op : ops) {
      if (op.invalidates() && !(op instanceof Filling || op instanceof Touch)) {
        return true;
      }
    }
    return false;
  }

  private Command command(List<Op> ops, long expectedHistory, boolean traced, boolean mayRun) {
    List<byte[]> keys = new ArrayList<>(ops.size() + 1);
    List<byte[]> indexKeys = new ArrayList<>(0);
    List<byte[]> arguments = new ArrayList<>(ops.size() + 1);
    keys.add(partition.control());
    arguments.add(indexList); // The plan takes this place.
    Plan plan = new Plan(headOfPlan(ops.size(), expectedHistory, traced, mayRun));
    Routine.Part part = ops.get(0).routine().part();
    boolean mixed = false;
    for (Op op : ops) {
      Content content = op.content();
      plan.append(op, content);
      keys.add(keyOf(op));
      arguments.add(bodyOf(op, content));
      partition.sawValue(content.body().bytes().length);
      for (byte[] indexKey : content.indexKeys()) {
        indexKeys.add(Bytes.join(partition.control(), indexKey));
      }
      mixed |= op.routine().part() != part;
    }
    keys.addAll(indexKeys);
    SideKeys.ofWrites(partition, ops, keys);
    arguments.set(0, plan.bytes());
    return new Command.Eval(mixed ? Scripts.ALL_WRITES : Scripts.writing(part), keys, arguments);
  }

  /**
   * A write that lingers in the network must not land after its caller has seen it fail. While the
   * server's clock is unknown the deadline lies in the past, so the script only tells the time.
   */
  private ByteBuffer headOfPlan(int count, long expectedHistory, boolean traced, boolean mayRun) {
    long now = partition.clock().atLeast(history.clock().nanos());
    return headOfPlan(count, expectedHistory, traced, now, mayRun ? now + timeoutMicros : 0);
  }

  private ByteBuffer headOfPlan(
      int count, long expectedHistory, boolean traced, long now, long tooLate) {
    return ByteBuffer.allocate(64 + indexList.length + Plan.roomFor(count))
        .putInt(caller.schema())
        .putLong(caller.id())
        .putLong(expectedHistory)
        .put((byte) (traced ? 1 : 0))
        .put((byte) partitions)
        .putLong(now)
        .putLong(tooLate)
        .putLong(partition.journalled() ? FOR_GOOD_MICROS : 0)
        .putInt(caller.database())
        .put((byte) (partition.dialect().countsByPublishing() ? 1 : 0))
        .putShort((short) count)
        .putShort((short) indexList.length)
        .put(indexList);
  }

  /** The plan of one operation for a caller that knows neither the server's clock nor history. */
  byte[] timelessPlan(Op op) {
    Plan plan = new Plan(headOfPlan(1, History.UNKNOWN, false, 0, Long.MAX_VALUE));
    plan.append(op, op.content());
    return plan.bytes();
  }

  @Override
  public List<Reply> results(List<Op> ops, @Nullable Object reply, ServerIdentity server) {
    List<Reply> replies = parse(ops, reply);
    Reply first = replies.get(0);
    if (ops.get(0) instanceof Reconciling || first.status() == Status.OTHER_HISTORY) {
      return replies;
    }
    if (first.status() == Status.LATE) {
      return history.admits(server) ? replies : untouched(ops, Status.OTHER_HISTORY);
    }
    history.ran(server, changeSource(ops), first.receipt().now());
    return replies;
  }

  private static List<Reply> untouched(List<Op> ops, Status why) {
    return Collections.nCopies(ops.size(), new Reply(why, 0, 0, null, Receipt.NONE, null));
  }

  private List<Reply> parse(List<Op> ops, @Nullable Object reply) {
    List<?> values = (List<?>) Objects.requireNonNull(reply);
    long now = Math.abs((Long) values.get(0));
    long nanos = history.clock().nanos();
    if ((Long) values.get(0) < 0) {
      partition.clock().setBack(now, nanos);
    } else {
      partition.clock().observe(now, nanos);
    }
    if (values.size() == 1) {
      return untouched(ops, Status.LATE);
    }
    if (STATUSES[((Long) values.get(1)).intValue() & STATUS_BITS] == Status.OTHER_HISTORY) {
      return untouched(ops, Status.OTHER_HISTORY);
    }
    Receipt receipt = receipt(values, ops.size(), now, nanos);
    List<Reply> replies = new ArrayList<>(ops.size());
    for (int at = 1; replies.size() < ops.size(); ) {
      int code = ((Long) values.get(at++)).intValue();
      long stamp = (code & Trailer.STAMP) == 0 ? now : (Long) values.get(at++);
      Envelope found =
          (code & Trailer.RECORD) == 0 ? null : Envelope.parse((byte[]) values.get(at++));
      replies.add(new Reply(STATUSES[code & STATUS_BITS], code, stamp, found, receipt, null));
    }
    ChangeNotes.take(partition.changes(), ops, replies, now);
    return replies;
  }

  private static Receipt receipt(List<?> values, int count, long now, long nanos) {
    int at = 1;
    for (int i = 0; i < count; i++) {
      at += 1 + Long.bitCount((Long) values.get(at) & (Trailer.STAMP | Trailer.RECORD));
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
      long lease = in.getLong();
      long longest = lease == 0 ? Format.NEAR_LEASE_MILLIS : Format.NEAR_MEMBERSHIP_MILLIS;
      // A server whose clock went back would otherwise make the writer wait for the difference.
      long micros = Math.min(in.getLong() - now, longest * 1000);
      holders.add(new Holder(id, lease, nanos + micros * 1000));
    }
    return holders;
  }
}
