package dev.keystamp;

import org.jspecify.annotations.Nullable;

/**
 * An outage: Redis is away, frozen, not ready or takes no writes just now. It is expected to pass,
 * and the cache recovers by itself. The {@code on-outage} setting decides which calls throw this.
 */
public final class RedisUnavailableException extends RedisAccessException {
  private static final long serialVersionUID = 1L;

  /** Describes one failure. */
  public RedisUnavailableException(String message, @Nullable Throwable cause, boolean mayHaveRun) {
    super(message, cause, mayHaveRun);
  }
}
