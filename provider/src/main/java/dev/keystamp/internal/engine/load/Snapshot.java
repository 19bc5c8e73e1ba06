package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.store.layout.RedisKey;
import org.jspecify.annotations.Nullable;

/** The database transaction in which a load reads its row. */
public interface Snapshot {
  /** A {@link MonotonicClock#nanos} before which it had read nothing. */
  long beganNanos();

  /** Whether what it reads may be uncommitted. */
  boolean writes();

  /** Runs something if, and when, it has committed. It may drop what would take too much memory. */
  void afterCommit(Runnable action, int bytes);

  /** Keeps a loaded value that waits for the commit, for its own later reads. */
  void keep(RedisKey redisKey, Payload value);

  @Nullable Payload kept(RedisKey redisKey);
}
