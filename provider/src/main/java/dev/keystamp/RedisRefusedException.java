package dev.keystamp;

import org.jspecify.annotations.Nullable;

/**
 * Redis is well but refused this one command, for instance because its value is larger than the
 * server allows. Other calls are not affected.
 */
public final class RedisRefusedException extends RedisAccessException {
  private static final long serialVersionUID = 1L;

  /** Describes one failure. */
  public RedisRefusedException(String message, @Nullable Throwable cause, boolean mayHaveRun) {
    super(message, cause, mayHaveRun);
  }
}
