package dev.keystamp.internal.engine.write;

import dev.keystamp.internal.concurrent.KeyLocks;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.LockOps.Release;
import dev.keystamp.internal.store.op.Reply;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Where this JVM's threads queue for a key, so that only one of them asks Redis for its lock. One
 * that commits while others wait asks for the next lock in the same round trip, and passes it on.
 */
final class LockQueue {
  /**
   * A lock that was granted for whoever comes next.
   *
   * @param askedAt the {@link MonotonicClock#nanos} before it was asked for
   * @param last whether another JVM waits, and so must get a chance after this turn
   */
  record Passed(Reply grant, long askedAt, boolean last) {}

  private final KeyLocks<Bytes> locks = new KeyLocks<>();
  private final Map<Bytes, Passed> passed = new ConcurrentHashMap<>();
  private final Gateway gateway;

  LockQueue(Gateway gateway) {
    this.gateway = gateway;
  }

  /** Waits at most this long for the caller's turn, and tells whether it came. */
  boolean enter(RedisKey key, long nanos) {
    boolean entered = locks.lock(key.bytes(), nanos);
    if (!entered) {
      releaseUnclaimed(key);
    }
    return entered;
  }

  void leave(RedisKey key) {
    locks.unlock(key.bytes());
    releaseUnclaimed(key);
  }

  boolean contended(RedisKey key) {
    return locks.contended(key.bytes());
  }

  void pass(RedisKey key, Passed lock) {
    passed.put(key.bytes(), lock);
  }

  /**
   * Returns the lock that was passed on, if the caller's call had begun before it was asked for.
   * For a later call it will not do:
   *
   * <ol>
   *   <li>The lock is granted, and shows a value.
   *   <li>A put replaces that value, and returns.
   *   <li>The call begins, and its processor would see what was replaced.
   * </ol>
   */
  @Nullable Passed take(RedisKey key, long began) {
    Passed lock = passed.remove(key.bytes());
    if (lock == null || began - lock.askedAt < 0) {
      return lock;
    }
    release(key, lock);
    return null;
  }

  /** The thread that it was meant for may have given up. */
  private void releaseUnclaimed(RedisKey key) {
    if (passed.containsKey(key.bytes()) && locks.lock(key.bytes(), 0)) {
      try {
        Passed lock = passed.remove(key.bytes());
        if (lock != null) {
          release(key, lock);
        }
      } finally {
        locks.unlock(key.bytes());
      }
    }
  }

  private void release(RedisKey key, Passed lock) {
    gateway.write(new Release(key, lock.grant.stamp(), Life.KEEP));
  }
}
