package dev.keystamp.internal.store.history;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.store.history.PartitionHistory.AcknowledgedWrite;
import dev.keystamp.internal.store.history.PartitionHistory.UncheckedWrites;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.HistoryOps.Adopt;
import dev.keystamp.internal.store.op.HistoryOps.Verify;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.SingleCommand;
import dev.keystamp.internal.transport.Transport;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings one partition into the history of the server that has it now. */
public final class Reconciler {
  /** One is lost to an unknown clock, and one to another JVM that swaps first. */
  private static final int ATTEMPTS = 4;

  /** For how long readers take a failure for granted, as while a new master takes no writes. */
  private static final long FAILURE_STANDS_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private record LastTry(long began, long ended, @Nullable RedisAccessException failure) {}

  private final Histories histories;
  private final Transport transport;
  private final Heirs heirs;
  private final Partition partition;
  private final PartitionHistory state;
  private final Batcher<Op, Reply> batcher;
  private final Runnable littered;

  private @Nullable LastTry latest;

  /** Takes a batcher that nobody else uses. */
  public Reconciler(
      CacheHistory cache,
      Layout layout,
      Partition partition,
      PartitionHistory state,
      Batcher<Op, Reply> batcher) {
    this.histories = cache.histories();
    this.transport = histories.transport;
    this.heirs = new Heirs(transport, layout);
    this.partition = partition;
    this.state = state;
    this.batcher = batcher;
    this.littered = cache.littered();
  }

  /** When this JVM found that a history in which it had used the partition had ended. */
  public long lostAt() {
    return state.lostAt();
  }

  /** Makes this JVM's writes good, if the master is now known to be another. Tells if it could. */
  public boolean catchUp() {
    if (all(state.writes()).findAny().isEmpty()) {
      return true;
    }
    ServerIdentity server = transport.contactWith(partition.hashSlot()).identity();
    return (server != null && state.admits(server)) || reconcile(false) == null;
  }

  /** Reconciles, and returns why that failed or null. Callers that come together share one try. */
  public @Nullable RedisAccessException reconcile(boolean forRead) {
    long arrived = histories.clock.nanos();
    synchronized (this) {
      LastTry last = latest;
      if (last != null && servesCallerFrom(last, arrived, forRead)) {
        return last.failure;
      }
      long began = histories.clock.nanos();
      RedisAccessException failure = attempt();
      latest = new LastTry(began, histories.clock.nanos(), failure);
      return failure;
    }
  }

  private static boolean servesCallerFrom(LastTry outcome, long arrived, boolean forRead) {
    return outcome.failure == null
        ? outcome.began - arrived > 0
        : arrived - outcome.ended < (forRead ? FAILURE_STANDS_NANOS : 0);
  }

  private @Nullable RedisAccessException attempt() {
    try {
      for (int i = 0; i < ATTEMPTS; i++) {
        if (step()) {
          return null;
        }
      }
      return unsettled();
    } catch (RedisAccessException e) {
      return e;
    }
  }

  /** What a call fails with that meets a new history each time it is sent. */
  public RedisAccessException unsettled() {
    return new RedisUnavailableException(
        "Redis at " + transport.masterOf(partition.hashSlot()) + " is in the middle of a failover",
        null,
        false);
  }

  private boolean step() {
    int slot = partition.hashSlot();
    transport.identify(slot);
    // While a slot moves, the record may be on another node than the one just asked.
    SingleCommand.ServerReply answer =
        SingleCommand.run(transport, slot, List.of(Bytes.of("MGET"), partition.control()));
    ServerIdentity server = answer.server();
    UncheckedWrites writes = state.writes();
    boolean settled =
        History.of(server) == History.UNKNOWN
            ? verify(server, writes)
            : adopt(server, Control.parse(answer.first()), writes);
    if (settled) {
      state.accept(server, writes);
    }
    return settled;
  }

  private boolean adopt(ServerIdentity server, Control control, UncheckedWrites writes) {
    long current = History.of(server);
    long stored = control.history();
    ServerIdentity accepted = state.accepted();
    long used = accepted == null ? History.UNKNOWN : History.of(accepted);
    boolean livedThrough = used != History.UNKNOWN && !histories.handedOn(used, server);
    boolean lost;
    if (stored == History.UNKNOWN) {
      // This may be a snapshot from before any JVM had named the history.
      lost = livedThrough;
    } else {
      lost =
          !History.continues(stored, current)
              && !(histories.handedOn(stored, server) && heirs.claim(partition, control, current));
    }
    OptionalLong undoneWrite =
        all(writes)
            .filter(write -> !histories.handedOn(write.history(), server))
            .mapToLong(AcknowledgedWrite::moment)
            .max();
    if (lost || livedThrough) {
      long noticed = histories.noteLoss(current, partition.hashSlot(), livedThrough);
      if (livedThrough) {
        state.lost(noticed);
      }
    }
    if (undoneWrite.isEmpty() && (stored == current || control.epoch() == 0)) {
      return true;
    }
    boolean clears = lost && state.policy == HistoryPolicy.CLEAR;
    Adopt adopt = new Adopt(partition, stored, current, lost, clears, undoneWrite, histories.clock);
    boolean adopted = transport.call(batcher, adopt).applied();
    if (adopted && (clears || undoneWrite.isPresent())) {
      littered.run();
    }
    return adopted;
  }

  private boolean verify(ServerIdentity server, UncheckedWrites writes) {
    OptionalLong lastWrite = all(writes).mapToLong(AcknowledgedWrite::serverTime).max();
    if (lastWrite.isEmpty()) {
      return true;
    }
    Reply reply = transport.call(batcher, new Verify(partition, lastWrite.getAsLong()));
    if (reply.status() == Reply.Status.CLEARED_INSTEAD) {
      state.lost(histories.noteLoss(server.readAt(), partition.hashSlot(), true));
      littered.run();
      return true;
    }
    return reply.applied();
  }

  private static Stream<AcknowledgedWrite> all(UncheckedWrites writes) {
    return Stream.of(writes.last(), writes.stranded()).filter(Objects::nonNull);
  }
}
