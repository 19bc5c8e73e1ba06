package dev.keystamp.internal.transport.connection;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisRefusedException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The failures that several parts of the transport report. They say that the command did not run;
 * whoever knows that it was sent makes a copy that says otherwise.
 */
public final class Failures {
  private Failures() {}

  public static RedisAccessException unavailable(String message) {
    return new RedisUnavailableException(message, null, false);
  }

  public static RedisAccessException setup(String message, @Nullable Throwable cause) {
    return new RedisSetupException(message, cause, false);
  }

  public static RedisAccessException closed() {
    return unavailable("The connection to Redis has been closed");
  }

  public static RedisAccessException unreachable(Address address, Throwable cause) {
    return new RedisUnavailableException(
        "Cannot reach Redis at " + address + " (" + reason(cause) + ")", cause, false);
  }

  public static RedisAccessException replica(Address address) {
    return unavailable("Redis at " + address + " is a replica, and Keystamp uses only masters");
  }

  /** The same failure for one of the callers that share it, with that caller's stack. */
  public static RedisAccessException copy(RedisAccessException shared) {
    return copy(shared, String.valueOf(shared.getMessage()), shared.mayHaveRun());
  }

  /** A failure of the same class and cause. */
  public static RedisAccessException copy(
      RedisAccessException model, String message, boolean mayHaveRun) {
    if (model instanceof RedisUnavailableException) {
      return new RedisUnavailableException(message, model.getCause(), mayHaveRun);
    }
    return model instanceof RedisSetupException
        ? new RedisSetupException(message, model.getCause(), mayHaveRun)
        : new RedisRefusedException(message, model.getCause(), mayHaveRun);
  }

  public static String reason(Throwable cause) {
    return Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
  }
}
