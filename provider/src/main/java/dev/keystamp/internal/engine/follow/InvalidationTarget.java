package dev.keystamp.internal.engine.follow;

import dev.keystamp.Index;
import java.util.List;

/**
 * A cache that the leader has opened only to invalidate. Each call throws unless it got through.
 */
public interface InvalidationTarget extends AutoCloseable {
  void invalidate(List<Object> keys);

  void invalidate(Index<Object, Object> index, Object indexKey);

  void clear();

  @Override
  void close();
}
