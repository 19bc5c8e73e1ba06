package dev.keystamp;

import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A call to Redis failed. The subclass says why: Redis is {@linkplain RedisUnavailableException
 * unavailable}, the {@linkplain RedisSetupException set-up is wrong}, or it {@linkplain
 * RedisRefusedException refused this one command}. The message never holds a password.
 */
public abstract sealed class RedisAccessException extends CacheException
    permits RedisUnavailableException, RedisSetupException, RedisRefusedException {
  private static final long serialVersionUID = 1L;

  private final boolean mayHaveRun;

  RedisAccessException(String message, @Nullable Throwable cause, boolean mayHaveRun) {
    super(message, cause);
    this.mayHaveRun = mayHaveRun;
  }

  /**
   * Whether Redis may have run the failed command, wholly or in part. This is about one command: a
   * bulk call may have changed other keys either way.
   */
  public final boolean mayHaveRun() {
    return mayHaveRun;
  }
}
