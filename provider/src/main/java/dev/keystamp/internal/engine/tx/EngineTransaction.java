package dev.keystamp.internal.engine.tx;

import static java.util.Objects.requireNonNull;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.load.Snapshot;
import dev.keystamp.internal.engine.write.Outcome;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.Transaction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One database transaction, as the caches of one manager follow it. */
public final class EngineTransaction implements Transaction, Snapshot {
  /** How far back the journal reaches. */
  private static final Duration JOURNAL_SPAN = Duration.ofMinutes(1);

  /** A transaction that loads more than this before its commit stores only the first of it. */
  private static final long MAX_WAITING_BYTES = 32 << 20;

  private record CacheChanges<K, V>(Holds<K, V> holds, Changes<K, V> changes) {
    @Nullable RedisAccessException hold() {
      RedisAccessException failure = holds.hold(changes);
      return holds.throwsOnOutage() ? failure : null;
    }

    void release(Outcome outcome) {
      holds.release(changes, outcome);
    }
  }

  private final OptionalLong startNanos;
  private final MonotonicClock clock;
  private final Executor executor;
  private final Map<Holds<?, ?>, CacheChanges<?, ?>> parts = new LinkedHashMap<>();
  private final List<Runnable> afterCommit = new ArrayList<>();
  private final Map<RedisKey, Payload> loaded = new HashMap<>();
  private long waitingBytes;
  private volatile boolean writes;
  private volatile @Nullable Outcome outcome;

  /** Takes the {@link MonotonicClock#nanos} before its first statement, if that is known. */
  public EngineTransaction(OptionalLong startNanos, Scheduler scheduler) {
    this.startNanos = startNanos;
    this.clock = scheduler.clock();
    this.executor = scheduler.executor(Lane.CALLS);
  }

  @Override
  public long beganNanos() {
    return startNanos.orElseGet(() -> clock.nanos() - JOURNAL_SPAN.toNanos());
  }

  @Override
  public boolean writes() {
    return writes;
  }

  boolean isOpen() {
    return outcome == null;
  }

  @Override
  public void afterCommit(Runnable action, int bytes) {
    synchronized (this) {
      if (isOpen()) {
        waitingBytes += bytes;
        if (waitingBytes <= MAX_WAITING_BYTES) {
          afterCommit.add(action);
        }
        return;
      }
    }
    if (outcome == Outcome.COMMITTED) {
      action.run();
    }
  }

  @Override
  public synchronized void keep(RedisKey redisKey, Payload value) {
    if (isOpen() && waitingBytes <= MAX_WAITING_BYTES) {
      loaded.put(redisKey, value);
    }
  }

  @Override
  public synchronized @Nullable Payload kept(RedisKey redisKey) {
    return loaded.get(redisKey);
  }

  /** Notes a change, unless the transaction has completed, and tells whether it did. */
  @SuppressWarnings("unchecked")
  synchronized <K, V> boolean note(Holds<K, V> holds, Consumer<Changes<K, V>> change) {
    if (isOpen()) {
      writes = true;
      change.accept(
          (Changes<K, V>)
              parts.computeIfAbsent(
                      holds, same -> new CacheChanges<>(holds, new Changes<>(beganNanos())))
                  .changes);
    }
    return isOpen();
  }

  /** Null if it has changed nothing in that cache. */
  @SuppressWarnings("unchecked")
  <K, V> @Nullable Changes<K, V> changesIn(Holds<K, V> holds) {
    if (!writes) {
      return null;
    }
    synchronized (this) {
      CacheChanges<K, V> part = (CacheChanges<K, V>) parts.get(holds);
      return part == null ? null : part.changes;
    }
  }

  @Override
  public void noteWrite() {
    writes = true;
  }

  @Override
  public synchronized void rolledBackToSavepoint() {
    parts.values().forEach(part -> part.changes.dropPuts(put -> true));
    afterCommit.clear();
    loaded.clear();
    waitingBytes = 0;
  }

  private synchronized List<CacheChanges<?, ?>> unheld() {
    return parts.values().stream().filter(part -> part.changes.hasUnheld()).toList();
  }

  @Override
  public void prepare() {
    Queue<RedisAccessException> failures = new ConcurrentLinkedQueue<>();
    sideBySide(unheld(), part -> Optional.ofNullable(part.hold()).ifPresent(failures::add));
    RedisAccessException failure = failures.peek();
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public CompletionStage<Void> prepareAsync() {
    return CompletableFuture.runAsync(this::prepare, unheld().isEmpty() ? Runnable::run : executor);
  }

  @Override
  public void complete(Outcome how) {
    end(how).run();
  }

  @Override
  public CompletionStage<Void> completeAsync(Outcome how) {
    boolean changed;
    Runnable ending;
    synchronized (this) {
      changed = !parts.isEmpty();
      ending = end(how);
    }
    return CompletableFuture.runAsync(ending, changed ? executor : Runnable::run);
  }

  /** Closes the transaction to further notes, and returns what has then to be done in Redis. */
  private synchronized Runnable end(Outcome how) {
    if (!isOpen()) {
      return () -> {};
    }
    outcome = requireNonNull(how, "outcome");
    if (parts.isEmpty() && afterCommit.isEmpty()) {
      return () -> {};
    }
    List<CacheChanges<?, ?>> changed = List.copyOf(parts.values());
    List<Runnable> fills = how == Outcome.COMMITTED ? List.copyOf(afterCommit) : List.of();
    parts.clear();
    afterCommit.clear();
    loaded.clear();
    return () -> {
      sideBySide(changed, part -> part.release(how));
      fills.forEach(Runnable::run);
    };
  }

  /** The caller waits for one round trip, however many caches take part. */
  private void sideBySide(List<CacheChanges<?, ?>> all, Consumer<CacheChanges<?, ?>> action) {
    if (all.isEmpty()) {
      return;
    }
    List<CompletableFuture<Void>> others = new ArrayList<>(all.size() - 1);
    for (CacheChanges<?, ?> part : all.subList(1, all.size())) {
      others.add(CompletableFuture.runAsync(() -> action.accept(part), executor));
    }
    try {
      action.accept(all.get(0));
    } finally {
      others.forEach(CompletableFuture::join);
    }
  }
}
