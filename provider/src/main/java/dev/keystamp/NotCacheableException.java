package dev.keystamp;

import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A key or value has no stored form that would come back right. The message names the class and the
 * field. Nothing was sent to Redis, and the same object will be refused again.
 */
public final class NotCacheableException extends CacheException {
  private static final long serialVersionUID = 1L;

  /** Describes one refusal. */
  public NotCacheableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
