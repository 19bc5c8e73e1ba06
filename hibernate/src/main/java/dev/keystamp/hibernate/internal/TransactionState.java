package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Transaction;
import dev.keystamp.spi.Transaction.Outcome;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.hibernate.SessionEventListener;
import org.hibernate.StatelessSession;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.jspecify.annotations.Nullable;

/**
 * Ties a session's current transaction to one of Keystamp's. Like the session, it is for one thread
 * at a time. The package's description says when each step runs.
 */
final class TransactionState implements CacheTransactionSynchronization {
  /** How long keys stay held for a commit that Hibernate will not report. */
  private static final Duration UNSEEN_COMMIT = Duration.ofMinutes(1);

  private final SharedSessionContractImplementor session;
  private final FactoryCaches caches;
  private final SessionReads reads = new SessionReads(this);

  /**
   * No snapshot of this transaction is older. That is not when it joined: the session may have read
   * on the same connection before.
   */
  private long earliestSnapshot = System.nanoTime();

  private long joinedAt;
  private boolean joined;
  private @Nullable Transaction transaction;
  private @Nullable Changes changes;
  private @Nullable Callbacks callbacks;

  /** Whether the last callback before the commit has run. */
  private boolean committing;

  /** Whether the session has written in a transaction that is not Hibernate's. */
  private boolean foreignCommit;

  TransactionState(SharedSessionContractImplementor session, FactoryCaches caches) {
    this.session = session;
    this.caches = caches;
  }

  /** A session that shares another's connection shares its snapshot and its commit too. */
  static TransactionState of(SharedSessionContractImplementor session) {
    SharedSessionContractImplementor owner =
        session.getJdbcCoordinator().getJdbcSessionOwner()
                instanceof SharedSessionContractImplementor other
            ? other
            : session;
    return (TransactionState) owner.getCacheTransactionSynchronization();
  }

  SharedSessionContractImplementor session() {
    return session;
  }

  FactoryCaches caches() {
    return caches;
  }

  SessionReads reads() {
    return reads;
  }

  long earliestSnapshot() {
    return earliestSnapshot;
  }

  /** Null until the transaction writes. */
  @Nullable Changes changes() {
    return changes;
  }

  CacheView<Object, Object> view(CacheAccess<Object, Object> cache) {
    return cache.in(transaction());
  }

  /** A stateless session on a supplied connection always claims to be, so it is not asked. */
  boolean inTransaction() {
    return session.getTransactionCoordinator().isTransactionActive();
  }

  /** Whether a hit is no newer than the running transaction, if there is one. */
  boolean mayRepeat(Lookup<Object> hit) {
    return !joined || hit.storedBefore(joinedAt);
  }

  private Transaction transaction() {
    if (transaction == null) {
      transaction = caches.manager().begin(earliestSnapshot);
      if (session instanceof StatelessSession) {
        listen();
      }
    }
    return transaction;
  }

  /** Notes changes before their SQL runs, and holds them now if no commit is left to wait for. */
  void change(Consumer<Changes> notes) {
    reads.beforeChange();
    if (changes == null) {
      listen();
      changes = new Changes(transaction(), caches.tables());
    }
    notes.accept(changes);
    if (committing || !inTransaction()) {
      changes.hold();
    }
  }

  /** The same for a statement that is certain to run. */
  void write(Consumer<Changes> notes) {
    change(notes);
    if (!inTransaction()) {
      foreignCommit = !autoCommits();
    }
  }

  /** Ends what a write outside any transaction holds. */
  void written() {
    if (changes != null && !foreignCommit && !inTransaction()) {
      complete(Outcome.COMMITTED);
    }
  }

  private boolean autoCommits() {
    try {
      return session
          .getJdbcCoordinator()
          .getLogicalConnection()
          .getPhysicalConnection()
          .getAutoCommit();
    } catch (SQLException e) {
      throw session.getJdbcServices().getSqlExceptionHelper().convert(e, "Cannot read auto-commit");
    }
  }

  private void listen() {
    if (callbacks == null) {
      callbacks = new Callbacks(this);
      session.getEventListenerManager().addListener(callbacks);
      session.getTransactionCoordinator().addObserver(callbacks);
    }
  }

  /** The time that a query's result carries, on the clock of the tables' changes. */
  @Override
  public long getCachingTimestamp() {
    TableChanges tables = caches.tables();
    return tables == null ? 0 : tables.timeAt(of(session).earliestSnapshot);
  }

  @Override
  public void transactionJoined() {
    joined = true;
    committing = false;
    joinedAt = System.nanoTime();
  }

  /** Sessions that share the connection flush in observers of their own, so ours goes last. */
  @Override
  public void transactionCompleting() {
    if (callbacks == null) {
      committing = true;
    } else {
      session.getTransactionCoordinator().removeObserver(callbacks);
      session.getTransactionCoordinator().addObserver(callbacks);
    }
  }

  /** Hibernate does not tell a rollback from a commit whose answer was lost. */
  @Override
  public void transactionCompleted(boolean successful) {
    joined = false;
    committing = false;
    complete(successful ? Outcome.COMMITTED : Outcome.UNKNOWN);
  }

  private void complete(Outcome outcome) {
    Transaction ending = transaction;
    try {
      reads.beforeCompletion();
    } finally {
      transaction = null;
      changes = null;
      foreignCommit = false;
      if (ending != null) {
        ending.complete(outcome);
      }
      earliestSnapshot = System.nanoTime();
    }
  }

  private void beforeCommit() {
    committing = true;
    if (changes != null) {
      changes.hold();
    }
  }

  /**
   * A session can close before its writes are committed, on a supplied connection or under JTA:
   *
   * <ol>
   *   <li>The session closes. If its keys were released now,
   *   <li>another server would load and store the old rows,
   *   <li>and the commit, of which nobody hears, would make them stale.
   * </ol>
   */
  private void closed() {
    boolean unseen =
        foreignCommit
            || (joined
                && session.getTransactionCoordinator().getTransactionCoordinatorBuilder().isJta());
    if (changes == null || !unseen) {
      complete(Outcome.UNKNOWN);
      return;
    }
    Transaction held = transaction();
    CompletableFuture.delayedExecutor(
            UNSEEN_COMMIT.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> held.completeAsync(Outcome.UNKNOWN));
    changes.hold();
  }

  /** Unlike the cache's own callbacks, these reach stateless sessions too. */
  @SuppressWarnings("serial") // A session's listeners are not serialized with it.
  private static final class Callbacks implements SessionEventListener, TransactionObserver {
    private final TransactionState state;

    Callbacks(TransactionState state) {
      this.state = state;
    }

    @Override
    public void afterBegin() {}

    @Override
    public void beforeCompletion() {
      state.beforeCommit();
    }

    /** Runs after Hibernate has handed over the committed rows, and before an automatic close. */
    @Override
    public void transactionCompletion(boolean successful) {
      state.transactionCompleted(successful);
    }

    @Override
    public void afterCompletion(boolean successful, boolean delayed) {}

    @Override
    public void end() {
      state.closed();
    }
  }
}
