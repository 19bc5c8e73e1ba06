package dev.keystamp;

import org.jspecify.annotations.Nullable;

/**
 * A password, certificate, ACL, database number or server version is wrong. Trying again does not
 * help, so calls throw this whatever the {@code on-outage} setting.
 */
public final class RedisSetupException extends RedisAccessException {
  private static final long serialVersionUID = 1L;

  /** Describes one failure. */
  public RedisSetupException(String message, @Nullable Throwable cause, boolean mayHaveRun) {
    super(message, cause, mayHaveRun);
  }
}
