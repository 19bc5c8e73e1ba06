package dev.keystamp.internal.engine.gateway;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.near.Acknowledgements;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.engine.outage.PendingInvalidations;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.ClearOps.Clear;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The way of callers' reads and writes to the store, which keeps what was replaced from being read.
 * Pending invalidations go first. A write that fails leaves one. A write that succeeds returns when
 * it has passed the {@link NearBarrier}.
 */
public final class Gateway {
  private final Store store;
  private final GatedCalls gated;
  private final NearBarrier barrier;
  private final UniqueKeyClaims claims;
  private final PendingInvalidations pending;

  public Gateway(
      Store store,
      Gate gate,
      InvalidationClock local,
      Acknowledgements acknowledgements,
      Scheduler scheduler) {
    this.store = store;
    this.gated = new GatedCalls(gate, scheduler.clock());
    this.barrier = new NearBarrier(local, acknowledgements);
    this.claims = new UniqueKeyClaims(store, this::write);
    this.pending = new PendingInvalidations(store, scheduler, this::send);
  }

  public Found read(Read read) {
    if (gated.hides(read)) {
      return Found.missing(read.redisKey());
    }
    RedisAccessException unpaid =
        pending.possible() ? pending.pay(read.redisKey().partition(), System.nanoTime()) : null;
    return unpaid == null ? store.read(read) : Found.failed(read.redisKey(), unpaid);
  }

  public List<Found> read(List<Read> reads) {
    return gated.read(reads, this::readPastGate);
  }

  private List<Found> readPastGate(List<Read> reads) {
    return afterPending(
        reads,
        read -> read.redisKey().partition(),
        store::read,
        (read, e) -> Found.failed(read.redisKey(), e));
  }

  public Reply write(Op op) {
    return write(List.of(op)).get(0);
  }

  public List<Reply> write(List<? extends Op> ops) {
    return gated.write(ops, this::writePastGate);
  }

  private List<Reply> writePastGate(List<? extends Op> ops) {
    List<Reply> replies = afterPending(ops, Op::partition, this::send, (op, e) -> Reply.failed(e));
    for (int i = 0; i < ops.size(); i++) {
      if (replies.get(i).failure() != null) {
        pending.remember(ops.get(i));
        barrier.dropCopies(ops.get(i), false);
      }
    }
    return replies;
  }

  /** Runs one operation on each partition. */
  public List<Reply> writeAll(Function<Partition, Op> op) {
    return write(store.partitions().stream().map(op).toList());
  }

  /** Remembers an invalidation for a write that did not get as far as its commit. */
  public void owe(Op op) {
    pending.owe(op);
    barrier.dropCopies(op, false);
  }

  /** Remembers a clear of these partitions, where it is unknown which entries a removal missed. */
  public void oweClears(List<Partition> partitions) {
    partitions.forEach(partition -> owe(new Clear(partition, false)));
  }

  public int pendingCount() {
    return pending.count();
  }

  /** Tries once more to pay the pending. */
  public void close() {
    pending.close();
    pending.payAll();
    barrier.close();
  }

  private <Q, R> List<R> afterPending(
      List<Q> items,
      Function<Q, Partition> partitionOf,
      Function<List<Q>, List<R>> send,
      BiFunction<Q, RedisAccessException, R> failed) {
    if (!pending.possible()) {
      return send.apply(items);
    }
    long began = System.nanoTime();
    Map<Partition, Optional<RedisAccessException>> unpaid = new HashMap<>();
    Function<Q, Optional<RedisAccessException>> obstacle =
        item ->
            unpaid.computeIfAbsent(
                partitionOf.apply(item), p -> Optional.ofNullable(pending.pay(p, began)));
    Iterator<R> sent =
        send.apply(items.stream().filter(item -> obstacle.apply(item).isEmpty()).toList())
            .iterator();
    List<R> results = new ArrayList<>(items.size());
    for (Q item : items) {
      results.add(obstacle.apply(item).map(e -> failed.apply(item, e)).orElseGet(sent::next));
    }
    return results;
  }

  private List<Reply> send(List<? extends Op> ops) {
    List<Reply> replies = store.write(ops);
    List<Op> disownings = claims.disownings(ops, replies);
    if (disownings.isEmpty()) {
      barrier.pass(ops, replies);
      return replies;
    }
    List<Reply> answers = store.write(disownings);
    for (int i = 0; i < answers.size(); i++) {
      if (answers.get(i).failure() != null) {
        pending.owe(disownings.get(i));
      }
    }
    barrier.pass(
        Stream.concat(ops.stream(), disownings.stream()).toList(),
        Stream.concat(replies.stream(), answers.stream()).toList());
    return replies;
  }
}
