package dev.keystamp.internal.engine.gateway;

import dev.keystamp.internal.store.layout.RedisKey;
import java.util.List;

/** Decides whether a cache's entries may be served, for a reason that lies outside Redis. */
public interface Gate extends AutoCloseable {
  /** For a cache that may always be served. */
  Gate OPEN =
      new Gate() {
        @Override
        public boolean serves(RedisKey key, long nanos) {
          return true;
        }

        @Override
        public boolean keeps(RedisKey key, List<byte[]> indexKeys) {
          return true;
        }

        @Override
        public void close() {}
      };

  /** Whether a call that began at this reading of the monotonic clock may see the entry. */
  boolean serves(RedisKey key, long nanos);

  /** Whether an entry with these keys would be invalidated when it should, and so may stay. */
  boolean keeps(RedisKey key, List<byte[]> indexKeys);

  @Override
  void close();
}
