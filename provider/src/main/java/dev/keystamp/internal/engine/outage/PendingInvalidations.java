package dev.keystamp.internal.engine.outage;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisRefusedException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Owed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One cache's debts, and when they are paid: a key's before this JVM uses it again, and all of them
 * in the background as soon as Redis is back.
 */
final class PendingInvalidations {
  static final Duration RETRY = Duration.ofMillis(100);
  private static final int STEP = 256;

  private record Setback(RedisAccessException failure, long at) {}

  /** A ledger, and the turn to pay its wide debts. One walk of a group serves all who need it. */
  private static final class Account {
    final Ledger ledger;
    @Nullable Setback setback;

    Account(Ledger ledger) {
      this.ledger = ledger;
    }
  }

  private final Payments payments;
  private final LedgerBudget budget;
  private final Scheduler scheduler;
  private final MonotonicClock clock;
  private final AtomicReferenceArray<@Nullable Account> accounts =
      new AtomicReferenceArray<>(Partition.NUMBERS);
  private final AtomicBoolean retrying = new AtomicBoolean();
  private volatile boolean everOwed;
  private volatile boolean closed;

  PendingInvalidations(Payments payments, LedgerBudget budget, Scheduler scheduler) {
    this.payments = payments;
    this.budget = budget;
    this.scheduler = scheduler;
    this.clock = scheduler.clock();
  }

  /** Remembers what is owed for a call that began at that moment. */
  void owe(Owed owed, long moment) {
    everOwed = true;
    Partition partition = owed.partition();
    Account account =
        accounts.updateAndGet(
            partition.number(), it -> it != null ? it : new Account(new Ledger(partition, budget)));
    Objects.requireNonNull(account)
        .ledger
        .add(new Debt(owed, moment, partition.clock().atLeast(moment)));
    retryLater();
  }

  /**
   * A partition's ledger, or null if it owes nothing. That answer is cheap enough for every hit.
   */
  @Nullable Ledger ledgerOf(Partition partition) {
    if (!everOwed || !partition.placed()) {
      return null;
    }
    placeEarlyDebts();
    Account account = accounts.get(partition.number());
    return account == null || account.ledger.bytes() == 0 ? null : account.ledger;
  }

  /** Moves what was owed before Redis first answered to the partitions that it belongs to. */
  private void placeEarlyDebts() {
    Account early = accounts.get(Partition.STAND_IN);
    if (early != null && early.ledger.bytes() != 0) {
      synchronized (early) {
        // Placing may collapse this very ledger, which leaves one more debt to place.
        while (early.ledger.bytes() != 0) {
          for (Debt debt : early.ledger.all().toList()) {
            payments.place(debt.owed).forEach(placed -> owe(placed, debt.moment));
            early.ledger.settle(debt);
          }
        }
      }
    }
  }

  /** Pays what may be owed for these keys, and returns those for which that failed, with why. */
  Map<RedisKey, RedisAccessException> payFor(List<RedisKey> keys) {
    Map<Ledger, List<RedisKey>> byLedger = new HashMap<>();
    for (RedisKey key : keys) {
      Ledger ledger = ledgerOf(key.partition());
      if (ledger != null && (ledger.debtOf(key) != null || ledger.hasWide())) {
        byLedger.computeIfAbsent(ledger, it -> new ArrayList<>()).add(key);
      }
    }
    Map<RedisKey, RedisAccessException> blocked = new HashMap<>();
    long began = clock.nanos();
    byLedger.forEach(
        (ledger, its) -> {
          // A caller that has lost time to a failure does not wait a time-out for each partition.
          if (!blocked.isEmpty() && clock.nanos() - began > RETRY.toNanos()) {
            RedisAccessException failure = blocked.values().iterator().next();
            its.forEach(key -> blocked.put(key, failure));
          } else {
            payFor(ledger, its, blocked);
          }
        });
    return blocked;
  }

  private void payFor(
      Ledger ledger, List<RedisKey> keys, Map<RedisKey, RedisAccessException> blocked) {
    List<Debt> debts = keys.stream().map(ledger::debtOf).filter(Objects::nonNull).toList();
    // The keys' own debts go first: a collapse meanwhile turns them into a wide one.
    Map<Debt, RedisAccessException> unpaid = pay(ledger, debts);
    unpaid.forEach((debt, failure) -> blocked.put(((Owed.Entry) debt.owed).key(), failure));
    RedisAccessException failure = blocked.keySet().containsAll(keys) ? null : payWide(ledger);
    if (failure != null) {
      keys.forEach(key -> blocked.put(key, failure));
    }
  }

  private @Nullable RedisAccessException payWide(Ledger ledger) {
    if (!ledger.hasWide()) {
      return null;
    }
    long began = clock.nanos();
    Account account = Objects.requireNonNull(accounts.get(ledger.partition().number()));
    synchronized (account) {
      // Whoever waited for a turn that failed shares its failure, and waits for no second time-out.
      if (account.setback != null && account.setback.at - began > 0) {
        return account.setback.failure;
      }
      RedisAccessException failure =
          pay(ledger, ledger.wide()).values().stream().findAny().orElse(null);
      account.setback = failure == null ? null : new Setback(failure, clock.nanos());
      return failure;
    }
  }

  /** Pays debts in bounded steps, and gives up on the rest once Redis is found to be away. */
  private Map<Debt, RedisAccessException> pay(Ledger ledger, List<Debt> debts) {
    Map<Debt, RedisAccessException> unpaid = new HashMap<>();
    RedisAccessException away = null;
    for (List<Debt> step : stepsOf(debts)) {
      Map<Debt, RedisAccessException> failures =
          away == null ? payments.pay(ledger.partition(), step) : Map.of();
      RedisAccessException unsent = away;
      for (Debt debt : step) {
        RedisAccessException failure = unsent != null ? unsent : failures.get(debt);
        if (failure == null) {
          ledger.settle(debt);
          continue;
        }
        unpaid.put(debt, failure);
        if (failure instanceof RedisRefusedException) {
          debt.refused(clock.nanos());
        } else {
          away = failure;
        }
      }
    }
    return unpaid;
  }

  private static List<List<Debt>> stepsOf(List<Debt> debts) {
    List<List<Debt>> steps = new ArrayList<>();
    List<Debt> together = debts.stream().filter(debt -> !debt.wasRefused()).toList();
    for (int from = 0; from < together.size(); from += STEP) {
      steps.add(together.subList(from, Math.min(together.size(), from + STEP)));
    }
    debts.stream().filter(Debt::wasRefused).forEach(debt -> steps.add(List.of(debt)));
    return steps;
  }

  /** Tries to pay all that is due. While Redis is away this costs the same however much that is. */
  void payAll() {
    if (count() == 0 || !payments.placed()) {
      return;
    }
    placeEarlyDebts();
    ledgers().filter(ledger -> ledger.partition().placed()).forEach(this::payDue);
  }

  private void payDue(Ledger ledger) {
    long now = clock.nanos();
    List<Debt> first = ledger.narrow().filter(debt -> debt.due(now)).limit(STEP).toList();
    if (pay(ledger, first).values().stream().allMatch(RedisRefusedException.class::isInstance)) {
      pay(ledger, ledger.narrow().filter(debt -> debt.due(now)).toList());
      if (ledger.wide().stream().anyMatch(debt -> debt.due(now))) {
        var unused = payWide(ledger);
      }
    }
  }

  private void retryLater() {
    if (!closed && !retrying.get() && retrying.compareAndSet(false, true)) {
      scheduler.after(RETRY, Lane.CHORES, this::retry);
    }
  }

  private void retry() {
    try {
      if (!closed) {
        payAll();
      }
    } finally {
      retrying.set(false);
      if (count() > 0) {
        retryLater();
      }
    }
  }

  /** How many invalidations wait. */
  int count() {
    return ledgers().mapToInt(Ledger::size).sum();
  }

  private Stream<Ledger> ledgers() {
    return IntStream.range(0, accounts.length())
        .mapToObj(accounts::get)
        .filter(Objects::nonNull)
        .map(account -> account.ledger);
  }

  /** Tries once more, forgets what is left, and counts those of it that Redis has not refused. */
  int close() {
    closed = true;
    payAll();
    int lost = (int) ledgers().flatMap(Ledger::all).filter(debt -> !debt.wasRefused()).count();
    ledgers().forEach(ledger -> ledger.all().toList().forEach(ledger::settle));
    return lost;
  }
}
