package dev.keystamp.internal.concurrent;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** A fair, re-entrant lock for each key, within this JVM. A lock exists only while it is in use. */
public final class KeyLocks<K> {
  private static final class SharedLock {
    final ReentrantLock lock = new ReentrantLock(true);
    int users;
  }

  private final Map<K, SharedLock> entries = new ConcurrentHashMap<>();

  /** Waits at most this long for the lock; an interrupt ends the wait and stays set. */
  public boolean lock(K key, long nanos) {
    SharedLock entry =
        entries.compute(
            key,
            (same, present) -> {
              SharedLock used = present == null ? new SharedLock() : present;
              used.users++;
              return used;
            });
    boolean locked = false;
    try {
      locked =
          (!entry.lock.hasQueuedThreads() && entry.lock.tryLock())
              || entry.lock.tryLock(nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (!locked) {
      leave(key);
    }
    return locked;
  }

  public void unlock(K key) {
    SharedLock entry = entries.get(key);
    if (entry != null) {
      entry.lock.unlock();
      leave(key);
    }
  }

  /** Whether another thread waits for the key. */
  public boolean contended(K key) {
    SharedLock entry = entries.get(key);
    return entry != null && entry.lock.hasQueuedThreads();
  }

  private void leave(K key) {
    entries.computeIfPresent(key, (same, entry) -> --entry.users == 0 ? null : entry);
  }
}
