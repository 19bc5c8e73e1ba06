package dev.keystamp.internal.engine.outage;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Owed;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.RepairOps.DropLoaded;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one cache's reads and writes away from entries that a failed call, here or in another JVM,
 * may have been meant to replace.
 */
public final class Repairs {
  /** An entry counts as missing if debts that may concern it are settled during this many reads. */
  private static final int READS = 3;

  /**
   * What a partition owed when a read was sent. It matters afterwards:
   *
   * <ol>
   *   <li>A read fetches an entry for which a debt waits.
   *   <li>Another thread pays the debt, and strikes it out.
   *   <li>The reader asks the ledger, and finds nothing.
   * </ol>
   *
   * @param ownDebt whether there was a debt for the very key
   * @param anyDebt whether another debt may have been for what the read finds
   */
  private record Before(Ledger ledger, boolean ownDebt, boolean anyDebt, long settlements) {
    boolean mayBePaidSince() {
      return (ownDebt || anyDebt) && ledger.settlements() != settlements;
    }
  }

  private final Store store;
  private final @Nullable Roster roster;
  private final Function<List<? extends Op>, List<Reply>> send;
  private final PendingInvalidations pending;
  private volatile Roster.@Nullable Loss heeded;

  /**
   * Connects to nothing yet.
   *
   * @param roster null for a tool, which is no member
   * @param send runs operations, and drops near caches' copies
   */
  public Repairs(
      Store store,
      @Nullable Roster roster,
      LedgerBudget budget,
      Scheduler scheduler,
      Function<List<? extends Op>, List<Reply>> send) {
    this.store = store;
    this.roster = roster;
    this.send = send;
    this.pending =
        new PendingInvalidations(
            new RedisPayments(store, scheduler.clock(), send), budget, scheduler);
    if (roster != null) {
      roster.add(this);
    }
  }

  /** Reads one entry. */
  public Found read(Read read) {
    Before before = before(read);
    return vet(read, before, store.read(read), READS);
  }

  /** Reads any number of entries. */
  public List<Found> read(List<Read> reads) {
    List<@Nullable Before> before = new ArrayList<>(reads.size());
    reads.forEach(read -> before.add(before(read)));
    List<Found> found = store.read(reads);
    // Paying for all at once, and reading again, keeps this from taking round trips for each key.
    List<RedisKey> covered = new ArrayList<>(0);
    for (Found one : found) {
      if (covered(one)) {
        covered.add(one.redisKey());
      }
    }
    Map<RedisKey, RedisAccessException> blocked = pending.payFor(covered);
    if (blocked.size() < covered.size()) {
      before.clear();
      reads.forEach(read -> before.add(before(read)));
      found = store.read(reads);
    }
    List<Found> vetted = new ArrayList<>(reads.size());
    for (int i = 0; i < reads.size(); i++) {
      Found one = found.get(i);
      vetted.add(
          !blocked.isEmpty() && blocked.containsKey(one.redisKey())
              ? Found.missing(reads.get(i).redisKey())
              : vet(reads.get(i), before.get(i), one, READS));
    }
    return vetted;
  }

  private @Nullable Before before(Read read) {
    Ledger ledger = ledgerOf(read.redisKey().partition());
    if (ledger == null) {
      return null;
    }
    long settlements = ledger.settlements();
    boolean anyDebt = ledger.hasWide() || read.has(Read.LOOK_UP);
    return new Before(ledger, ledger.debtOf(read.redisKey()) != null, anyDebt, settlements);
  }

  private Found vet(Read read, @Nullable Before before, Found found, int readsLeft) {
    if (found.state() != Found.State.LIVE && found.state() != Found.State.ABSENT) {
      return found;
    }
    Partition partition = read.redisKey().partition();
    Envelope record = found.envelope();
    if (record == null) {
      return before == null && !doubts(partition)
          ? found
          : again(
              new Read(read.redisKey(), read.options() & ~Read.NO_VALUE, read.life()), readsLeft);
    }
    if (record.wasLoaded() && roster != null && doubts(partition)) {
      roster.hurry();
      return doubts(partition) ? Found.missing(read.redisKey()) : again(read, readsLeft);
    }
    if (covered(found)) {
      boolean paid = pending.payFor(List.of(found.redisKey())).isEmpty();
      return paid ? again(read, readsLeft) : Found.missing(read.redisKey());
    }
    return before != null && before.mayBePaidSince() ? again(read, readsLeft) : found;
  }

  private Found again(Read read, int readsLeft) {
    if (readsLeft == 0) {
      return Found.missing(read.redisKey());
    }
    Before before = before(read);
    return vet(read, before, store.read(read), readsLeft - 1);
  }

  private boolean covered(Found found) {
    Envelope record = found.envelope();
    Ledger ledger = record == null ? null : pending.ledgerOf(found.redisKey().partition());
    return record != null && ledger != null && ledger.covers(found.redisKey(), record);
  }

  private boolean doubts(Partition partition) {
    return roster != null && roster.doubts(partition.hashSlot(), store.historyLostAt(partition));
  }

  private @Nullable Ledger ledgerOf(Partition partition) {
    if (roster != null && partition.placed()) {
      roster.attend();
      heedLoss();
    }
    return pending.ledgerOf(partition);
  }

  /** Clears the way for operations, and returns the keys for which that failed, with why. */
  public Map<RedisKey, RedisAccessException> prepare(List<? extends Op> ops) {
    List<RedisKey> owing = new ArrayList<>(0);
    List<DropLoaded> doubted = new ArrayList<>(0);
    for (Op op : ops) {
      boolean inDebt = ledgerOf(op.partition()) != null;
      RedisKey key = op.key();
      if (key != null && inDebt) {
        owing.add(key);
      }
      if (key != null && (op.showsRecord() || op instanceof WriteIf) && doubts(key.partition())) {
        doubted.add(new DropLoaded(key));
      }
    }
    if (owing.isEmpty() && doubted.isEmpty()) {
      return Map.of();
    }
    Map<RedisKey, RedisAccessException> blocked = new HashMap<>(pending.payFor(owing));
    List<Reply> replies = send.apply(doubted);
    for (int i = 0; i < replies.size(); i++) {
      RedisAccessException failure = replies.get(i).failure();
      if (failure != null) {
        blocked.put(doubted.get(i).key(), failure);
      }
    }
    return blocked;
  }

  /** Remembers what is owed for an operation that began at that moment, and failed. */
  public void remember(Op failed, RedisAccessException failure, long moment) {
    failed.ifFailed().forEach(owed -> owe(owed, moment));
    if (roster != null && failure instanceof RedisUnavailableException) {
      roster.noteFailedWrite();
    }
  }

  /** Remembers what is owed for a call that began at that moment. */
  public void owe(Owed owed, long moment) {
    pending.owe(owed, moment);
  }

  /** Owes the loaded entries' end, once for each loss that the roster reports. */
  void heedLoss() {
    Roster.Loss loss = roster == null ? null : roster.loss();
    if (loss != null && !loss.equals(heeded) && store.opened()) {
      for (Partition partition : store.partitions()) {
        owe(new Owed.Everything(partition, Owed.Reach.LOADED), loss.moment());
      }
      heeded = loss;
    }
  }

  /** Makes good on new masters what their predecessors acknowledged, and tells whether it could. */
  boolean catchUp() {
    return store.catchUp();
  }

  void payAll() {
    pending.payAll();
  }

  /** How many invalidations wait. */
  public int count() {
    return pending.count();
  }

  /** Tries once more, and returns how many invalidations never reached Redis. */
  public int close() {
    catchUp();
    int lost = pending.close();
    if (roster != null) {
      roster.remove(this, lost > 0);
    }
    return lost;
  }
}
