package dev.keystamp.internal.engine;

import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.transport.TransportException;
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
final class Debts {
  private static final int MAX_PER_PARTITION = 10_000;
  private static final int STEP = 256;

  private static final class Ledger {
    final Map<Object, Op> owed = new ConcurrentHashMap<>();
    final ReentrantLock paying = new ReentrantLock(/* fair= */ true);
  }

  private record Setback(TransportException failure, long at) {}

  private final Store store;
  private final Function<List<Op>, List<Reply>> send;
  private final Ticker retries;
  private final List<Ledger> ledgers =
      Stream.generate(Ledger::new).limit(Partition.NUMBERS).toList();
  private volatile boolean everOwed;
  private volatile @Nullable Setback setback;

  Debts(Store store, Workers workers, Function<List<Op>, List<Reply>> send) {
    this.store = store;
    this.send = send;
    this.retries = new Ticker(workers, Duration.ofMillis(100), this::payAll);
  }

  /** Remembers what is owed for an operation that failed. */
  void remember(Op failed) {
    Slot slot = failed.slot();
    switch (failed.kind()) {
      // A token lets these run twice, so trying again keeps a processor's result and ends a hold.
      case WRITE_LOCKED, END_HOLD, HOLD_ALL, DISOWN -> owe(failed);
      case CLEAR, CLEAR_UNHEARD, FENCE -> owe(new Op(Kind.CLEAR, failed.partition()));
      case FILL, FILL_SINCE, TOUCH, RELEASE -> {}
      default -> {
        if (failed.invalidates() && slot != null) {
          owe(new Op(Kind.WRITE, slot));
        }
      }
    }
  }

  void owe(Op op) {
    Map<Object, Op> owed = ledgers.get(op.partition().number()).owed;
    synchronized (owed) {
      if (op.kind() == Kind.CLEAR || owed.size() >= MAX_PER_PARTITION) {
        // The clear goes in first, so that nobody finds the ledger empty.
        owed.put(Kind.CLEAR, new Op(Kind.CLEAR, op.partition()));
        owed.keySet().removeIf(key -> key != Kind.CLEAR);
      } else {
        owed.put(subjectOf(op), op);
      }
    }
    everOwed = true;
    retries.start();
  }

  /** Debts are paid in any order, so a later one replaces an earlier one with the same subject. */
  private static Object subjectOf(Op op) {
    Slot slot = op.slot();
    if (op.kind() == Kind.WRITE && slot != null) {
      return slot.key();
    }
    return op.kind() == Kind.HOLD_ALL ? op.memberId() : op;
  }

  /** How many invalidations wait. */
  int count() {
    return ledgers.stream().mapToInt(ledger -> ledger.owed.size()).sum();
  }

  /** Whether anything may have to be paid. */
  boolean possible() {
    return everOwed;
  }

  /**
   * Pays a partition's debts, or returns why it could not.
   *
   * @param began the {@link System#nanoTime} at which the caller began to pay, here or elsewhere
   */
  @Nullable TransportException pay(Partition partition, long began) {
    if (!partition.placed()) {
      return null;
    }
    placeEarlyDebts();
    Ledger ledger = ledgers.get(partition.number());
    if (ledger.owed.isEmpty()) {
      return null;
    }
    TransportException failure = reasonToGiveUp(began);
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
  private @Nullable TransportException reasonToGiveUp(long began) {
    Setback last = setback;
    boolean late = System.nanoTime() - began > store.timeout().toNanos() / 2;
    return late && last != null && last.at - began > 0 ? last.failure : null;
  }

  private @Nullable TransportException paySome(Map<Object, Op> owed) {
    List<Map.Entry<Object, Op>> some = owed.entrySet().stream().limit(STEP).toList();
    List<Reply> replies = send.apply(some.stream().map(Map.Entry::getValue).toList());
    TransportException failure = null;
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
        Slot slot = op.slot();
        List<Partition> places =
            slot == null ? store.partitions() : List.of(store.slotOf(slot.name()).partition());
        places.forEach(place -> owe(op.movedTo(place)));
      }
      early.clear();
    }
  }

  void payAll() {
    if (count() > 0) {
      store.partitions().forEach(partition -> pay(partition, System.nanoTime()));
    }
  }

  void close() {
    retries.close();
  }
}
