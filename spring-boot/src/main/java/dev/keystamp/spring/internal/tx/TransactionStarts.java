package dev.keystamp.spring.internal.tx;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.ReactiveTransaction;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Notes when each transaction of a manager begins. */
public final class TransactionStarts implements TransactionExecutionListener {
  private static final TransactionStarts LISTENER = new TransactionStarts();

  /** Taken before the manager acts, since a statement of its own may take the snapshot. */
  private static final ThreadLocal<Long> BEGINNING = new ThreadLocal<>();

  /** Weak, because a cancelled transaction may never report its end. */
  private static final Map<TransactionExecution, Long> OPEN_REACTIVE =
      Collections.synchronizedMap(new WeakHashMap<>());

  private TransactionStarts() {}

  /** Listens to a manager, once however often it is asked. */
  public static void watch(ConfigurableTransactionManager manager) {
    var listeners = manager.getTransactionExecutionListeners();
    if (!listeners.contains(LISTENER)) {
      // The application may have set a collection that cannot be changed.
      var more = new ArrayList<>(listeners);
      more.add(0, LISTENER);
      manager.setTransactionExecutionListeners(more);
    }
  }

  /**
   * A moment no later than the start of an open reactive transaction. A listener is not told which
   * subscriber's a transaction is, so this is the start of the oldest that has the name.
   */
  static OptionalLong ofReactive(@Nullable String name) {
    String wanted = Objects.requireNonNullElse(name, "");
    synchronized (OPEN_REACTIVE) {
      return OPEN_REACTIVE.entrySet().stream()
          .filter(open -> open.getKey().getTransactionName().equals(wanted))
          .mapToLong(Map.Entry::getValue)
          .reduce((one, other) -> one - other < 0 ? one : other);
    }
  }

  @Override
  public void beforeBegin(TransactionExecution transaction) {
    if (transaction instanceof ReactiveTransaction) {
      OPEN_REACTIVE.put(transaction, System.nanoTime());
    } else {
      BEGINNING.set(System.nanoTime());
    }
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    if (transaction instanceof ReactiveTransaction) {
      if (failure != null) {
        forget(transaction);
      }
      return;
    }
    Long start = BEGINNING.get();
    BEGINNING.remove();
    if (start != null && failure == null && !transaction.isNested()) {
      ThreadTransactions.join(OptionalLong.of(start));
    }
  }

  @Override
  public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
    forget(transaction);
  }

  @Override
  public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
    forget(transaction);
  }

  private static void forget(TransactionExecution transaction) {
    if (transaction instanceof ReactiveTransaction) {
      OPEN_REACTIVE.remove(transaction);
    }
  }
}
