package dev.keystamp.internal.concurrent;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** A fair, re-entrant lock for each key, within this JVM. A lock exists only while it is in use. */
public final class KeyLocks<K> {
  private static final class Entry {
    final ReentrantLock lock = new ReentrantLock(true);
    int users;
  }

  private final Map<K, Entry> entries = new ConcurrentHashMap<>();

  /** Waits at most this long for the lock; an interrupt ends the wait and stays set. */
  public boolean lock(K key, long nanos) {
    Entry entry =
        entries.compute(
            key,
            (same, present) -> {
              Entry used = present == null ? new Entry() : present;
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
    Entry entry = entries.get(key);
    if (entry != null) {
      entry.lock.unlock();
      leave(key);
    }
  }

  /** Whether another thread waits for the key. */
  public boolean contended(K key) {
    Entry entry = entries.get(key);
    return entry != null && entry.lock.hasQueuedThreads();
  }

  private void leave(K key) {
    entries.computeIfPresent(key, (same, entry) -> --entry.users == 0 ? null : entry);
  }
}
