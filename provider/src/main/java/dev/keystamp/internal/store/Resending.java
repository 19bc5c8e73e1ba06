package dev.keystamp.internal.store;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.history.Reconciler;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.script.ScriptedPartition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;

/** Sends items again that met another history of Redis, once their partitions are reconciled. */
record Resending<Q, R>(
    boolean reads,
    Function<Q, Partition> partitionOf,
    Predicate<R> metOtherHistory,
    BiFunction<Q, RedisAccessException, R> failed) {
  private static final int ROUNDS = 3;

  static final Resending<Read, Found> READS =
      new Resending<>(
          true,
          read -> read.redisKey().partition(),
          found -> found.state() == Found.State.OTHER_HISTORY,
          (read, e) -> Found.failed(read.redisKey(), e));

  static final Resending<Op, Reply> WRITES =
      new Resending<>(
          false,
          Op::partition,
          reply -> reply.status() == Reply.Status.OTHER_HISTORY,
          (op, e) -> Reply.failed(e));

  /** Replaces those results in their list, and returns it. */
  List<R> settle(List<? extends Q> items, List<R> results, Function<List<Q>, List<R>> send) {
    for (int round = 0; anyIn(results); round++) {
      Map<Reconciler, Optional<RedisAccessException>> obstacles = new HashMap<>();
      List<Q> again = new ArrayList<>();
      for (int i = 0; i < results.size(); i++) {
        if (metOtherHistory.test(results.get(i))) {
          Q item = items.get(i);
          Reconciler reconciler = ScriptedPartition.reconcilerOf(partitionOf.apply(item));
          Optional<RedisAccessException> obstacle =
              round == ROUNDS
                  ? Optional.of(reconciler.unsettled())
                  : obstacles.computeIfAbsent(
                      reconciler, it -> Optional.ofNullable(it.reconcile(reads)));
          if (obstacle.isPresent()) {
            results.set(i, failed.apply(item, obstacle.get()));
          } else {
            again.add(item);
          }
        }
      }
      var later = send.apply(again).iterator();
      results.replaceAll(result -> metOtherHistory.test(result) ? later.next() : result);
    }
    return results;
  }

  private boolean anyIn(List<R> results) {
    for (R result : results) {
      if (metOtherHistory.test(result)) {
        return true;
      }
    }
    return false;
  }
}
