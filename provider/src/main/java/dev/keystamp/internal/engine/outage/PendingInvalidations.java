package dev.keystamp.internal.engine.outage;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.ClearOps.Clear;
import dev.keystamp.internal.store.op.HoldOps.EndHold;
import dev.keystamp.internal.store.op.HoldOps.HoldAll;
import dev.keystamp.internal.store.op.IndexOps.Disown;
import dev.keystamp.internal.store.op.IndexOps.Fence;
import dev.keystamp.internal.store.op.LoadOps;
import dev.keystamp.internal.store.op.LockOps.WriteLocked;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.TouchOps.Touch;
import dev.keystamp.internal.store.op.WriteOps.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The invalidations that failed writes have left. A partition's debts are paid before this JVM uses
 * it again, and in the background as soon as Redis is back. Too many become one clear.
 */
public final class PendingInvalidations {
  private static final int MAX_PER_PARTITION = 10_000;
  private static final int STEP = 256;

  private static final class Ledger {
    final Map<Object, Op> owed = new ConcurrentHashMap<>();
    final ReentrantLock paying = new ReentrantLock(/* fair= */ true);
  }

  private record Setback(RedisAccessException failure, long at) {}

  private final Store store;
  private final Function<List<Op>, List<Reply>> send;
  private final PeriodicTask retries;
  private final List<Ledger> ledgers =
      Stream.generate(Ledger::new).limit(Partition.NUMBERS).toList();
  private volatile boolean everOwed;
  private volatile @Nullable Setback setback;

  public PendingInvalidations(
      Store store, Scheduler scheduler, Function<List<Op>, List<Reply>> send) {
    this.store = store;
    this.send = send;
    this.retries = scheduler.every(Duration.ofMillis(100), Lane.CHORES, this::payAll);
  }

  /** Remembers what is owed for an operation that failed. */
  public void remember(Op failed) {
    // A token lets these run twice, so trying again keeps a processor's result and ends a hold.
    if (failed instanceof WriteLocked
        || failed instanceof EndHold
        || failed instanceof HoldAll
        || failed instanceof Disown) {
      owe(failed);
    } else if (failed instanceof Clear || failed instanceof Fence) {
      owe(new Clear(failed.partition(), false));
    } else if (failed instanceof Op.Changing change
        && !(failed instanceof LoadOps.Filling || failed instanceof Touch)) {
      owe(Write.removal(change.key()));
    }
  }

  public void owe(Op op) {
    Map<Object, Op> owed = ledgers.get(op.partition().number()).owed;
    synchronized (owed) {
      if (op instanceof Clear || owed.size() >= MAX_PER_PARTITION) {
        // The clear goes in first, so that nobody finds the ledger empty.
        owed.put(Clear.class, new Clear(op.partition(), false));
        owed.keySet().removeIf(key -> key != Clear.class);
      } else {
        owed.put(subjectOf(op), op);
      }
    }
    everOwed = true;
    retries.start();
  }

  /** Debts are paid in any order, so a later one replaces an earlier one with the same subject. */
  private static Object subjectOf(Op op) {
    if (op instanceof Write write) {
      return write.key().bytes();
    }
    return op instanceof HoldAll hold ? hold.token() : op;
  }

  /** How many invalidations wait. */
  public int count() {
    return ledgers.stream().mapToInt(ledger -> ledger.owed.size()).sum();
  }

  /** Whether anything may have to be paid. */
  public boolean possible() {
    return everOwed;
  }

  /**
   * Pays a partition's debts, or returns why it could not.
   *
   * @param began the {@link System#nanoTime} at which the caller began to pay, here or elsewhere
   */
  public @Nullable RedisAccessException pay(Partition partition, long began) {
    if (!partition.placed()) {
      return null;
    }
    placeEarlyDebts();
    Ledger ledger = ledgers.get(partition.number());
    if (ledger.owed.isEmpty()) {
      return null;
    }
    RedisAccessException failure = reasonToGiveUp(began);
    if (failure != null) {
      return failure;
    }
    ledger.paying.lock();
    try {
      while (failure == null && !ledger.owed.isEmpty()) {
        failure = reasonToGiveUp(began);
        failure = failure != null ? failure : paySome(ledger.owed);
      }
      return failure;
    } finally {
      ledger.paying.unlock();
    }
  }

  /**
   * A caller that has already lost time to a failed payment, its own or another thread's, starts no
   * further one. Otherwise it could wait a time-out for each thread and each partition.
   */
  private @Nullable RedisAccessException reasonToGiveUp(long began) {
    Setback last = setback;
    boolean late = System.nanoTime() - began > store.timeout().toNanos() / 2;
    return late && last != null && last.at - began > 0 ? last.failure : null;
  }

  private @Nullable RedisAccessException paySome(Map<Object, Op> owed) {
    List<Map.Entry<Object, Op>> some = owed.entrySet().stream().limit(STEP).toList();
    List<Reply> replies = send.apply(some.stream().map(Map.Entry::getValue).toList());
    RedisAccessException failure = null;
    for (int i = 0; i < some.size(); i++) {
      if (replies.get(i).failure() == null) {
        owed.remove(some.get(i).getKey(), some.get(i).getValue());
      } else {
        failure = replies.get(i).failure();
      }
    }
    if (failure != null) {
      setback = new Setback(failure, System.nanoTime());
    }
    return failure;
  }

  /** Moves what was owed before Redis first answered to the partitions that it belongs to. */
  private void placeEarlyDebts() {
    Map<Object, Op> early = ledgers.get(Partition.STAND_IN).owed;
    if (early.isEmpty()) {
      return;
    }
    synchronized (early) {
      for (Op op : new ArrayList<>(early.values())) {
        if (op instanceof Op.OnKey onKey) {
          owe(Write.removal(store.keyOf(onKey.key().name())));
        } else {
          store.partitions().forEach(place -> owe(new Clear(place, false)));
        }
      }
      early.clear();
    }
  }

  public void payAll() {
    if (count() > 0) {
      store.partitions().forEach(partition -> pay(partition, System.nanoTime()));
    }
  }

  public void close() {
    retries.close();
  }
}
