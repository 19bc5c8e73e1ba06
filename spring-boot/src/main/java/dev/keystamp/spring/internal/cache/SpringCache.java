package dev.keystamp.spring.internal.cache;

import static dev.keystamp.spring.internal.tx.Waiting.BLOCKING;
import static dev.keystamp.spring.internal.tx.Waiting.NON_BLOCKING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisRefusedException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.ManagerAccess;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spring.internal.tx.Change;
import dev.keystamp.spring.internal.tx.JoinedTransaction;
import dev.keystamp.spring.internal.tx.ManagedCache;
import dev.keystamp.spring.internal.tx.ThreadTransactions;
import dev.keystamp.spring.internal.tx.Waiting;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.NullValue;
import org.springframework.cache.support.SimpleValueWrapper;

/**
 * One cache in Spring's terms, in which null is a value and every entry ends. Its methods take part
 * in the calling thread's transaction.
 */
public final class SpringCache implements Cache {
  private final javax.cache.Cache<Object, Object> nativeCache;
  private final ManagedCache managed;
  private final boolean cachesNull;

  /** A declared type or an index cannot take Spring's stand-in, so there null is a missing row. */
  private final boolean takesStandIn;

  /** Makes no call to Redis. */
  public SpringCache(javax.cache.Cache<Object, Object> cache, boolean cachesNull) {
    this.nativeCache = cache;
    this.managed =
        new ManagedCache(ManagerAccess.of(cache.getCacheManager()), CacheAccess.of(cache));
    this.cachesNull = cachesNull;
    KeystampConfiguration<Object, Object> declared = configuration();
    this.takesStandIn =
        declared.getValueType().isInstance(NullValue.INSTANCE) && declared.getIndexes().isEmpty();
  }

  /** What the cache was created with. */
  @SuppressWarnings("unchecked")
  public KeystampConfiguration<Object, Object> configuration() {
    return nativeCache.getConfiguration(KeystampConfiguration.class);
  }

  /** The cache in the engine's terms. */
  public ManagedCache managed() {
    return managed;
  }

  /** What Spring sees of a look-up; null for a miss. */
  public @Nullable ValueWrapper found(Lookup<Object> lookup) {
    Object stored = lookup.value();
    boolean isNull = stored == null || stored instanceof NullValue;
    return lookup.status() == Lookup.Status.MISS || (isNull && !cachesNull)
        ? null
        : new SimpleValueWrapper(fromStored(stored));
  }

  /** The value that was stored so. */
  public static @Nullable Object fromStored(@Nullable Object stored) {
    return stored instanceof NullValue ? null : stored;
  }

  /** A value in the form in which it is stored. */
  public NewEntry<Object> entry(@Nullable Object value, Terms terms) {
    return new NewEntry<>(
        value == null && cachesNull && takesStandIn ? NullValue.INSTANCE : value,
        terms.ttl(),
        terms.tags().stream().map(NewEntry.Group::tag).toList());
  }

  /** Answers a miss. It does not wait: later calls in this JVM find the entry. */
  public void fill(FillToken<Object> token, @Nullable Object value, Terms terms) {
    if (value == null && !cachesNull) {
      token.close();
    } else {
      token.fill(entry(value, terms));
    }
  }

  @Override
  public String getName() {
    return nativeCache.getName();
  }

  /** The {@link dev.keystamp.KeystampCache}. */
  @Override
  public javax.cache.Cache<Object, Object> getNativeCache() {
    return nativeCache;
  }

  private CacheView<Object, Object> view() {
    Recording recording = Recording.current();
    return managed.seenBy(
        recording != null ? recording.transaction() : ThreadTransactions.current());
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    requireNonNull(key, "key");
    Recording recording = Recording.current();
    if (recording == null) {
      return found(view().lookUp(key, OnMiss.NOTHING));
    }
    // If the read throws and an error handler makes a miss of that, its put is still no write.
    recording.missed(this, key, NoToken.INSTANCE);
    Lookup<Object> lookup = view().lookUp(key, OnMiss.LOAD);
    ValueWrapper found = found(lookup);
    if (found == null) {
      recording.missed(this, key, lookup.token());
    } else {
      recording.answer(this, key);
    }
    return found;
  }

  @Override
  public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
    ValueWrapper found = get(key);
    Object value = found == null ? null : found.get();
    if (value != null && type != null && !type.isInstance(value)) {
      throw new IllegalStateException(
          "Cache '%s' holds a %s, not a %s"
              .formatted(getName(), value.getClass().getName(), type.getName()));
    }
    return cast(value);
  }

  @Override
  public <T> @Nullable T get(Object key, Callable<T> loader) {
    Lookup<Object> lookup = view().lookUp(requireNonNull(key, "key"), OnMiss.LOAD_ONCE);
    Supplier<CompletableFuture<@Nullable Object>> load =
        () -> {
          try {
            return completedFuture(loader.call());
          } catch (Exception e) {
            throw new ValueRetrievalException(key, loader, e);
          }
        };
    CompletableFuture<@Nullable Object> result =
        Recording.<CompletableFuture<@Nullable Object>>paused(
            () -> loadIfMissing(lookup, loader, load, BLOCKING));
    return cast(Waiting.<@Nullable Object>join(result));
  }

  /** A miss is known only later, so it is a future of null. */
  @Override
  public CompletableFuture<?> retrieve(Object key) {
    return lookUpLater(key, OnMiss.NOTHING).<@Nullable ValueWrapper>thenApply(this::found);
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
    Supplier<CompletableFuture<@Nullable Object>> load =
        () -> (CompletableFuture<@Nullable Object>) loader.get();
    return (CompletableFuture<T>)
        lookUpLater(key, OnMiss.LOAD_ONCE)
            .<@Nullable Object>thenCompose(
                lookup -> loadIfMissing(lookup, loader, load, NON_BLOCKING));
  }

  private CompletableFuture<Lookup<Object>> lookUpLater(Object key, OnMiss onMiss) {
    CacheView<Object, Object> view = view();
    requireNonNull(key, "key");
    return NON_BLOCKING.call(
        managed.manager(), () -> view.lookUp(key, onMiss), () -> view.lookUpAsync(key, onMiss));
  }

  private CompletableFuture<@Nullable Object> loadIfMissing(
      Lookup<Object> lookup,
      Object loader,
      Supplier<CompletableFuture<@Nullable Object>> load,
      Waiting waiting) {
    ValueWrapper found = found(lookup);
    if (found != null) {
      lookup.refreshIfDue(() -> entry(Waiting.join(load.get()), Terms.NONE));
      return completedFuture(found.get());
    }
    FillToken<Object> token = lookup.token().loadedBy(loader.getClass().getName());
    return Waiting.done()
        .<@Nullable Object>thenCompose(ignored -> load.get())
        .<@Nullable Object>thenApply(
            value -> {
              fill(token, value, Terms.NONE);
              return value;
            })
        .exceptionallyCompose(failure -> recover(token, failure, waiting));
  }

  /** Reports a failed load. It answers with an expired value if it may, and otherwise fails. */
  public CompletableFuture<@Nullable Object> recover(
      FillToken<Object> token, Throwable failure, Waiting waiting) {
    RuntimeException cause = Waiting.causeOf(failure);
    return waiting
        .<@Nullable Object>call(managed.manager(), () -> token.fail(cause))
        .thenCompose(
            expired ->
                expired == null
                    ? CompletableFuture.failedFuture(cause)
                    : completedFuture(fromStored(expired)));
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    requireNonNull(key, "key");
    Recording recording = Recording.current();
    Terms terms = recording == null ? Terms.NONE : recording.terms();
    FillToken<Object> token = recording == null ? null : recording.answer(this, key);
    if (token != null) {
      fill(token, value, terms);
    } else {
      change(new Change.Put(managed, key, entry(value, terms)));
    }
  }

  /** Stores at once, because callers use it to elect one among them. A rollback evicts it. */
  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    requireNonNull(key, "key");
    NewEntry<Object> entry = entry(value, Terms.NONE);
    JoinedTransaction transaction = ThreadTransactions.current();
    CacheView<Object, Object> view = managed.seenBy(transaction);
    ValueWrapper present = found(view.lookUp(key, OnMiss.NOTHING));
    if (present != null || entry.value() == null) {
      return present;
    }
    if (managed.access().putIfAbsent(key, entry)) {
      if (transaction != null) {
        transaction.evictIfUndone(new Change.Evict(managed, key));
      }
      return null;
    }
    present = found(view.lookUp(key, OnMiss.NOTHING));
    if (present == null) {
      // What refused it has gone since, or is an entry that this transaction has evicted.
      change(new Change.Put(managed, key, entry));
    }
    return present;
  }

  @Override
  public void evict(Object key) {
    change(new Change.Evict(managed, requireNonNull(key, "key")));
  }

  @Override
  public boolean evictIfPresent(Object key) {
    requireNonNull(key, "key");
    try {
      return Recording.current() == null && managed.access().contains(key);
    } finally {
      changeAtOnce(new Change.Evict(managed, key));
    }
  }

  @Override
  public void clear() {
    change(new Change.Clear(managed));
  }

  /** Returns false for "not known", as counting would take a scan. */
  @Override
  public boolean invalidate() {
    changeAtOnce(new Change.Clear(managed));
    return false;
  }

  private void change(Change change) {
    if (!deferred(change)) {
      applyNow(change);
    }
  }

  /** And again at the commit, since readers meanwhile load the row as it was. */
  private void changeAtOnce(Change eviction) {
    deferred(eviction);
    if (Recording.current() == null) {
      applyNow(eviction);
    }
  }

  private static boolean deferred(Change change) {
    Recording recording = Recording.current();
    if (recording != null) {
      recording.add(change);
      return true;
    }
    JoinedTransaction transaction = ThreadTransactions.current();
    if (transaction != null) {
      Waiting.join(transaction.change(List.of(change), BLOCKING));
    }
    return transaction != null;
  }

  private void applyNow(Change change) {
    try {
      change.applyTo(managed.access());
    } catch (RedisUnavailableException | RedisRefusedException e) {
      // The engine has logged the failure, and evicts the entry as soon as it can.
      if (managed.access().throwsOnOutage()) {
        throw e;
      }
    }
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> @Nullable T cast(@Nullable Object value) {
    return (T) value;
  }

  @Override
  public String toString() {
    return "Keystamp cache '" + getName() + "'";
  }
}
