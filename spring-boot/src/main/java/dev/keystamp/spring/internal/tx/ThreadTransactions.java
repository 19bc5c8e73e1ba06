package dev.keystamp.spring.internal.tx;

import static dev.keystamp.spring.internal.tx.Waiting.BLOCKING;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Joins the transactions that are bound to a thread. */
public final class ThreadTransactions {
  private static final Object RESOURCE = JoinedTransaction.class;

  private ThreadTransactions() {}

  /** The calling thread's transaction, if it has one. */
  public static @Nullable JoinedTransaction current() {
    return join(OptionalLong.empty());
  }

  static @Nullable JoinedTransaction join(OptionalLong startNanos) {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return null;
    }
    if (TransactionSynchronizationManager.getResource(RESOURCE)
        instanceof JoinedTransaction joined) {
      return joined;
    }
    JoinedTransaction joined =
        new JoinedTransaction(
            startNanos,
            TransactionSynchronizationManager.isCurrentTransactionReadOnly(),
            TransactionSynchronizationManager.getCurrentTransactionIsolationLevel());
    Callbacks callbacks = new Callbacks(joined);
    TransactionSynchronizationManager.registerSynchronization(callbacks);
    callbacks.resume();
    return joined;
  }

  /**
   * The end is taken from {@code afterCompletion}. In a JTA transaction that began outside Spring,
   * {@code afterCommit} comes before the real commit.
   */
  private record Callbacks(JoinedTransaction joined) implements TransactionSynchronization {
    /** First, so that the application's listeners find the keys released. */
    @Override
    public int getOrder() {
      return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
      unbind();
      Waiting.join(joined.suspend(BLOCKING));
    }

    @Override
    public void resume() {
      TransactionSynchronizationManager.bindResource(RESOURCE, joined);
    }

    @Override
    public void savepointRollback(Object savepoint) {
      joined.rolledBackToSavepoint();
    }

    @Override
    public void beforeCommit(boolean readOnly) {
      Waiting.join(joined.beforeCommit(BLOCKING));
    }

    @Override
    public void beforeCompletion() {
      Waiting.join(joined.beforeCompletion(BLOCKING));
    }

    @Override
    public void afterCompletion(int status) {
      unbind();
      Waiting.join(joined.afterCompletion(status, BLOCKING));
    }

    private void unbind() {
      if (TransactionSynchronizationManager.getResource(RESOURCE) == joined) {
        TransactionSynchronizationManager.unbindResource(RESOURCE);
      }
    }
  }
}
