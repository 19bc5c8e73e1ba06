package dev.keystamp.internal.engine.gateway;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.gateway.UniqueKeyClaims.Claim;
import dev.keystamp.internal.engine.near.Acknowledgements;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.outage.LedgerBudget;
import dev.keystamp.internal.engine.outage.Repairs;
import dev.keystamp.internal.engine.outage.Roster;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.ClearOps.Clear;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The way of callers' reads and writes to the store, which keeps what was replaced from being read.
 * A write that fails leaves a debt with {@link Repairs}. A write that succeeds returns when it has
 * passed the {@link NearBarrier}.
 */
public final class Gateway {
  private final Store store;
  private final GatedCalls gated;
  private final NearBarrier barrier;
  private final UniqueKeyClaims claims;
  private final Repairs repairs;
  private final MonotonicClock clock;

  /** Takes no roster for a tool, which is no member. */
  public Gateway(
      Store store,
      Gate gate,
      InvalidationClock local,
      Acknowledgements acknowledgements,
      @Nullable Roster roster,
      LedgerBudget budget,
      Scheduler scheduler) {
    this.store = store;
    this.gated = new GatedCalls(gate, scheduler.clock());
    this.clock = scheduler.clock();
    this.barrier = new NearBarrier(local, acknowledgements);
    this.claims = new UniqueKeyClaims(store, this::write);
    this.repairs = new Repairs(store, roster, budget, scheduler, this::send);
  }

  public Found read(Read read) {
    return gated.hides(read) ? Found.missing(read.redisKey()) : repairs.read(read);
  }

  public List<Found> read(List<Read> reads) {
    return gated.read(reads, repairs::read);
  }

  public Reply write(Op op) {
    return write(List.of(op)).get(0);
  }

  public List<Reply> write(List<? extends Op> ops) {
    return gated.write(ops, this::writePastGate);
  }

  private List<Reply> writePastGate(List<? extends Op> ops) {
    long began = clock.nanos();
    Map<RedisKey, RedisAccessException> blocked = repairs.prepare(ops);
    List<Reply> replies = blocked.isEmpty() ? send(ops) : sendExcept(blocked, ops);
    for (int i = 0; i < ops.size(); i++) {
      RedisAccessException failure = replies.get(i).failure();
      if (failure != null) {
        repairs.remember(ops.get(i), failure, began);
        barrier.dropCopies(ops.get(i), false);
      }
    }
    return replies;
  }

  /** Runs one operation on each partition. */
  public List<Reply> writeAll(Function<Partition, Op> op) {
    return write(store.partitions().stream().map(op).toList());
  }

  /** Remembers what is owed for an operation that did not get as far as being sent. */
  public void owe(Op op) {
    long now = clock.nanos();
    op.ifFailed().forEach(owed -> repairs.owe(owed, now));
    barrier.dropCopies(op, false);
  }

  /** Remembers a clear of these partitions, where it is unknown which entries a removal missed. */
  public void oweClears(List<Partition> partitions) {
    partitions.forEach(partition -> owe(new Clear(partition, false)));
  }

  public int pendingCount() {
    return repairs.count();
  }

  /** Tries once more to pay, and returns how many invalidations never reached Redis. */
  public int close() {
    int lost = repairs.close();
    barrier.close();
    return lost;
  }

  private List<Reply> sendExcept(
      Map<RedisKey, RedisAccessException> blocked, List<? extends Op> ops) {
    Function<Op, @Nullable RedisAccessException> obstacle =
        op -> op instanceof Op.OnKey onKey ? blocked.get(onKey.key()) : null;
    Iterator<Reply> sent =
        send(ops.stream().filter(op -> obstacle.apply(op) == null).toList()).iterator();
    List<Reply> replies = new ArrayList<>(ops.size());
    for (Op op : ops) {
      RedisAccessException failure = obstacle.apply(op);
      replies.add(failure == null ? sent.next() : Reply.failed(failure));
    }
    return replies;
  }

  /**
   * A write whose unique key could not be taken from its other owner fails. Otherwise its caller
   * would go on, while look-ups in other JVMs still find the replaced row.
   */
  private List<Reply> send(List<? extends Op> ops) {
    List<Reply> replies = store.write(ops);
    List<Claim> contested = claims.toSettle(ops, replies);
    if (contested.isEmpty()) {
      barrier.pass(ops, replies);
      return replies;
    }
    long began = clock.nanos();
    List<Op> disownings = contested.stream().map(Claim::disowning).toList();
    List<Reply> answers = store.write(disownings);
    barrier.pass(
        Stream.concat(ops.stream(), disownings.stream()).toList(),
        Stream.concat(replies.stream(), answers.stream()).toList());
    for (int i = 0; i < answers.size(); i++) {
      RedisAccessException failure = answers.get(i).failure();
      if (failure != null) {
        repairs.remember(disownings.get(i), failure, began);
        replies.set(contested.get(i).position(), Reply.failed(failure));
      }
    }
    return replies;
  }
}
