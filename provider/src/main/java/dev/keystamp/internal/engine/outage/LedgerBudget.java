package dev.keystamp.internal.engine.outage;

import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the memory of all debts of one manager. Past the bound the largest ledger collapses, so a
 * cache with few debts does not pay for another's.
 */
public final class LedgerBudget {
  private static final Logger LOG = LoggerFactory.getLogger(LedgerBudget.class);
  private static final long MOST_BYTES = 256L << 20;
  private static final int SHARE_OF_HEAP = 16;

  private final long limit;
  private final AtomicLong used = new AtomicLong();
  private final Set<Ledger> inDebt = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean warned = new AtomicBoolean();

  /** A budget that suits this JVM's heap. */
  public LedgerBudget() {
    this(Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / SHARE_OF_HEAP));
  }

  LedgerBudget(long limit) {
    this.limit = limit;
  }

  /** Notes a change that a ledger has just made. The caller holds that ledger's lock. */
  void account(Ledger ledger, long change) {
    if (ledger.bytes() == 0) {
      inDebt.remove(ledger);
    } else {
      inDebt.add(ledger);
    }
    if (used.addAndGet(change) == 0) {
      warned.set(false);
    }
  }

  /** The caller holds no ledger's lock, since this takes another's. */
  void enforce() {
    if (used.get() > limit) {
      synchronized (this) {
        if (used.get() > limit) {
          inDebt.stream().max(Comparator.comparingLong(Ledger::bytes)).ifPresent(this::collapse);
        }
      }
    }
  }

  private void collapse(Ledger largest) {
    if (!warned.getAndSet(true)) {
      LOG.warn(
          "The invalidations that wait for Redis have outgrown {} MB. Where most of them wait, every"
              + " entry from before now will be dropped instead.",
          limit >> 20);
    }
    largest.collapse();
  }

  long used() {
    return used.get();
  }
}
