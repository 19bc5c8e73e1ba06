package dev.keystamp.spring.internal.tx;

import static dev.keystamp.spring.internal.tx.Waiting.NON_BLOCKING;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Joins the transactions that travel in a subscriber's context. It needs Reactor. */
public final class ReactiveTransactions {
  private static final Object RESOURCE = JoinedTransaction.class;

  private ReactiveTransactions() {}

  /** A subscriber's transaction, if it has one. */
  public static @Nullable JoinedTransaction current(ContextView subscriber) {
    if (!subscriber.hasKey(TransactionContext.class)) {
      return null;
    }
    TransactionContext context = subscriber.get(TransactionContext.class);
    TransactionSynchronizationManager manager = new TransactionSynchronizationManager(context);
    // Several inner publishers of one transaction may be subscribed to at once.
    synchronized (context) {
      if (!manager.isActualTransactionActive() || !manager.isSynchronizationActive()) {
        return null;
      }
      if (manager.getResource(RESOURCE) instanceof JoinedTransaction joined) {
        return joined;
      }
      JoinedTransaction joined =
          new JoinedTransaction(
              TransactionStarts.ofReactive(manager.getCurrentTransactionName()),
              manager.isCurrentTransactionReadOnly(),
              manager.getCurrentTransactionIsolationLevel());
      manager.registerSynchronization(new Callbacks(manager, joined));
      manager.bindResource(RESOURCE, joined);
      return joined;
    }
  }

  private record Callbacks(TransactionSynchronizationManager manager, JoinedTransaction joined)
      implements TransactionSynchronization {
    @Override
    public Mono<Void> suspend() {
      return unbind().then(step(() -> joined.suspend(NON_BLOCKING)));
    }

    @Override
    public Mono<Void> resume() {
      return Mono.fromRunnable(() -> manager.bindResource(RESOURCE, joined));
    }

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
      return step(() -> joined.beforeCommit(NON_BLOCKING));
    }

    @Override
    public Mono<Void> beforeCompletion() {
      return step(() -> joined.beforeCompletion(NON_BLOCKING));
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
      return unbind().then(step(() -> joined.afterCompletion(status, NON_BLOCKING)));
    }

    private Mono<Void> unbind() {
      return Mono.fromRunnable(() -> manager.unbindResourceIfPossible(RESOURCE));
    }

    private static Mono<Void> step(Supplier<CompletableFuture<?>> step) {
      return Mono.defer(() -> Mono.fromFuture(step.get(), true)).then();
    }
  }
}
