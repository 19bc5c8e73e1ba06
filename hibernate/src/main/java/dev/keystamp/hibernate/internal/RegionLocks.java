package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate locks a region without naming the session. It names it straight afterwards on the same
 * thread, in {@code removeAll} or in the event of the row that caused the lock. The lock then
 * becomes a change of that session's transaction.
 */
final class RegionLocks {
  private static final class Lock implements SoftLock {
    final CacheAccess<Object, Object> cache;
    volatile boolean passedOn;

    Lock(CacheAccess<Object, Object> cache) {
      this.cache = cache;
    }
  }

  @SuppressWarnings("ThreadLocalUsage") // One for each session factory, and empty between calls.
  private final ThreadLocal<@Nullable List<Lock>> waiting = new ThreadLocal<>();

  SoftLock lock(CacheAccess<Object, Object> cache) {
    List<Lock> locks = Objects.requireNonNullElseGet(waiting.get(), ArrayList::new);
    waiting.set(locks);
    Lock lock = new Lock(cache);
    locks.add(lock);
    return lock;
  }

  void passTo(SharedSessionContractImplementor session) {
    List<Lock> locks = waiting.get();
    if (locks != null) {
      waiting.remove();
      TransactionState.of(session)
          .change(changes -> locks.forEach(lock -> changes.clear(lock.cache)));
      locks.forEach(lock -> lock.passedOn = true);
    }
  }

  /** Ends a lock, and tells whether a transaction has seen to it. */
  boolean wasPassedOn(@Nullable SoftLock lock) {
    waiting.remove();
    return lock instanceof Lock own && own.passedOn;
  }
}
