package dev.keystamp.internal.engine.outage;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Owed;
import dev.keystamp.internal.store.op.Owed.Reach;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partition's debts, with no input or output of its own. Asking it takes no lock. */
final class Ledger {
  private final Partition partition;
  private final LedgerBudget budget;
  private final Map<Object, Debt> ofEntries = new ConcurrentHashMap<>();

  /** The debts for groups and for everything. */
  private final Map<Object, Debt> wide = new ConcurrentHashMap<>();

  private final Map<Object, Debt> operations = new ConcurrentHashMap<>();
  private volatile long bytes;
  private volatile long settlements;

  Ledger(Partition partition, LedgerBudget budget) {
    this.partition = partition;
    this.budget = budget;
  }

  void add(Debt debt) {
    put(debt);
    budget.enforce();
  }

  private synchronized void put(Debt debt) {
    Map<Object, Debt> book = bookOf(debt.owed);
    Debt earlier = book.get(subjectOf(debt.owed));
    book.put(subjectOf(debt.owed), earlier == null ? debt : earlier.with(debt));
    if (earlier == null) {
      account(debt.bytes());
    }
  }

  /** Strikes a debt out, unless another call for the same subject has failed since. */
  synchronized void settle(Debt debt) {
    // A reader that finds the debt gone must find the count changed, so the count goes first.
    settlements = settlements + 1;
    if (bookOf(debt.owed).remove(subjectOf(debt.owed), debt)) {
      account(-debt.bytes());
    }
  }

  /** Replaces all debts by one for everything that is older than the latest of them. */
  synchronized void collapse() {
    List<Debt> debts = all().toList();
    Owed everything = new Owed.Everything(partition, Reach.LOADED_OR_OLDER);
    // The new debt goes in first, so that no reader finds its key free.
    debts.stream()
        .map(debt -> new Debt(everything, debt.moment, debt.serverTime))
        .reduce(Debt::with)
        .ifPresent(this::put);
    debts.forEach(this::settle);
  }

  private synchronized void account(long change) {
    bytes = bytes + change;
    budget.account(this, change);
  }

  private Map<Object, Debt> bookOf(Owed owed) {
    if (owed instanceof Owed.Entry) {
      return ofEntries;
    }
    return owed instanceof Owed.Operation ? operations : wide;
  }

  private static Object subjectOf(Owed owed) {
    return owed instanceof Owed.Entry entry ? entry.key().bytes() : owed;
  }

  Partition partition() {
    return partition;
  }

  /** Whether a debt may be for this entry or remembered missing row. */
  boolean covers(RedisKey key, Envelope record) {
    return reaches(ofEntries.get(key.bytes()), record)
        || (hasWide()
            && (wide.containsKey(new Owed.Everything(partition, Reach.LOADED_OR_OLDER))
                || reaches(wide.get(new Owed.Everything(partition, Reach.LOADED)), record)
                || record.indexKeys().stream()
                    .anyMatch(its -> wide.containsKey(new Owed.Group(partition, new Bytes(its))))));
  }

  private static boolean reaches(@Nullable Debt debt, Envelope record) {
    return debt != null
        && (record.wasLoaded()
            || (debt.owed instanceof Owed.Entry entry && entry.reach() == Reach.LOADED_OR_OLDER));
  }

  @Nullable Debt debtOf(RedisKey key) {
    return ofEntries.get(key.bytes());
  }

  boolean hasWide() {
    return !wide.isEmpty();
  }

  List<Debt> wide() {
    return List.copyOf(wide.values());
  }

  /** The debts that take one operation each. Leases are given up first, as others wait for them. */
  Stream<Debt> narrow() {
    return Stream.concat(operations.values().stream(), ofEntries.values().stream());
  }

  Stream<Debt> all() {
    return Stream.concat(narrow(), wide.values().stream());
  }

  int size() {
    return ofEntries.size() + wide.size() + operations.size();
  }

  long bytes() {
    return bytes;
  }

  /** Changes whenever a debt is struck out. */
  long settlements() {
    return settlements;
  }
}
