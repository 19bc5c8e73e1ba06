package dev.keystamp.spring;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.load.CacheAside.Ticket;
import dev.keystamp.internal.engine.read.Reading;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;

/**
 * A cache as one annotation of one call sees it.
 *
 * <p>Spring's interface has one {@code put} for what a {@code @Cacheable} method has loaded and for
 * a real write. But Spring resolves the cache anew for each annotation of each call, and makes that
 * annotation's read and put on the same object, on whatever thread. So the handle keeps the ticket
 * from its miss, and a miss that is never followed by a put leaves nothing behind in this JVM. Only
 * a handle's first read takes a ticket, and only if Spring's interceptor makes it. Any other put is
 * a write.
 */
final class CacheHandle implements Cache {
  private static final int KEPT = 2;

  /** The miss that this handle's put answers. Without a ticket, the answer is not stored. */
  private record Miss(Object key, @Nullable Ticket<Object, Object> ticket) {}

  private final Entries entries;
  private final FutureLoads futureLoads;

  /** Counts up to {@link #KEPT}. */
  private final AtomicInteger reads = new AtomicInteger();

  private volatile @Nullable Miss miss;

  CacheHandle(Entries entries, FutureLoads futureLoads) {
    this.entries = entries;
    this.futureLoads = futureLoads;
  }

  @Override
  public String getName() {
    return entries.cache().getName();
  }

  /** The {@link dev.keystamp.KeystampCache}. */
  @Override
  public Object getNativeCache() {
    return entries.cache();
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    requireNonNull(key, "key");
    boolean first = reads.get() < KEPT && reads.incrementAndGet() == 1;
    PendingChanges pending = PendingChanges.find(entries);
    if (pending != null && pending.replaces(key)) {
      ValueWrapper own = pending.written(key);
      if (own == null && expectsFill(first)) {
        miss = new Miss(key, null);
      }
      return own;
    }
    try {
      Reading<Object> reading = entries.read(key);
      ValueWrapper found = Entries.found(reading);
      return found != null || !expectsFill(first) ? found : takeTicket(key, reading, pending);
    } catch (RuntimeException e) {
      // A CacheErrorHandler may turn this into a miss.
      if (expectsFill(first)) {
        miss = new Miss(key, null);
      }
      throw e;
    }
  }

  private boolean expectsFill(boolean firstRead) {
    if (!Callers.isInterceptorsRead()) {
      return false;
    }
    if (!firstRead) {
      entries.warnOfKeptHandle();
    }
    return firstRead;
  }

  private @Nullable ValueWrapper takeTicket(
      Object key, Reading<Object> reading, @Nullable PendingChanges pending) {
    Ticket<Object, Object> ticket = entries.ticket(key, reading);
    entries.countHandle();
    miss = new Miss(key, ticket);
    return ticket.value() == null && pending != null
        ? pending.loaded(ticket)
        : Entries.found(ticket.value());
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
    requireNonNull(key, "key");
    PendingChanges pending = PendingChanges.find(entries);
    if (pending != null && pending.replaces(key)) {
      ValueWrapper own = pending.written(key);
      return own != null ? cast(own.get()) : call(key, loader);
    }
    Reading<Object> reading = entries.read(key);
    return cast(
        entries.complete(
            key,
            reading,
            () -> {
              PendingChanges.evictOnRollback(entries, key);
              return call(key, loader);
            }));
  }

  private static <T> @Nullable T call(Object key, Callable<T> loader) {
    try {
      return loader.call();
    } catch (Exception e) {
      throw new ValueRetrievalException(key, loader, e);
    }
  }

  /** Reads on the caller's thread, so that after a miss the method runs there too. */
  @Override
  public @Nullable CompletableFuture<?> retrieve(Object key) {
    ValueWrapper found = get(key);
    return found == null ? null : CompletableFuture.completedFuture(found);
  }

  @Override
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
    requireNonNull(key, "key");
    PendingChanges pending = PendingChanges.find(entries);
    if (pending != null && pending.replaces(key)) {
      ValueWrapper own = pending.written(key);
      return own != null ? CompletableFuture.completedFuture(cast(own.get())) : loader.get();
    }
    return futureLoads.get(entries, key, loader);
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    requireNonNull(key, "key");
    Miss answered = reads.get() < KEPT ? miss : null;
    if (answered != null && answered.key().equals(key)) {
      fill(answered, value);
      return;
    }
    PendingChanges pending = PendingChanges.join(entries);
    if (pending != null) {
      pending.put(key, value);
    } else {
      entries.put(key, value);
    }
  }

  private void fill(Miss answered, @Nullable Object value) {
    Ticket<Object, Object> ticket = answered.ticket();
    PendingChanges pending = PendingChanges.joinIfWriting(entries);
    if (pending != null && pending.replaces(answered.key())) {
      return; // The commit settles this entry.
    }
    if (ticket == null) {
      entries.dropUnstored(answered.key());
    } else if (pending != null) {
      pending.fill(ticket, value);
    } else {
      entries.fill(ticket, value);
    }
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    requireNonNull(key, "key");
    PendingChanges pending = PendingChanges.find(entries);
    if (pending != null && pending.replaces(key)) {
      ValueWrapper own = pending.written(key);
      if (own == null) {
        pending.put(key, value);
      }
      return own;
    }
    ValueWrapper present = entries.putIfAbsent(key, value);
    if (present == null) {
      PendingChanges.evictOnRollback(entries, key);
    }
    return present;
  }

  @Override
  public void evict(Object key) {
    requireNonNull(key, "key");
    PendingChanges pending = PendingChanges.join(entries);
    if (pending != null) {
      pending.evict(key);
    } else {
      entries.evict(key);
    }
  }

  /** Evicts now, and again after a commit, since readers meanwhile load the row as it was. */
  @Override
  public boolean evictIfPresent(Object key) {
    PendingChanges pending = PendingChanges.join(entries);
    if (pending != null) {
      pending.evict(requireNonNull(key, "key"));
    }
    try {
      return entries.cache().containsKey(key);
    } finally {
      entries.evict(key);
    }
  }

  @Override
  public void clear() {
    PendingChanges pending = PendingChanges.join(entries);
    if (pending != null) {
      pending.clear();
    } else {
      entries.cache().clear();
    }
  }

  /** Like {@link #evictIfPresent}. Returns false for "not known", as counting would take a scan. */
  @Override
  public boolean invalidate() {
    PendingChanges pending = PendingChanges.join(entries);
    if (pending != null) {
      pending.clear();
    }
    entries.cache().clear();
    return false;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> @Nullable T cast(@Nullable Object value) {
    return (T) value;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CacheHandle handle && handle.entries == entries;
  }

  @Override
  public int hashCode() {
    return entries.hashCode();
  }

  @Override
  public String toString() {
    return "Keystamp cache '" + getName() + "'";
  }
}
