package dev.keystamp.internal.transport;

import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** A call to Redis failed. The message names the address and never holds a password. */
public final class TransportException extends CacheException {
  private static final long serialVersionUID = 1L;

  /** Why a call failed. */
  public enum Kind {
    /** Redis is away, frozen, busy or not ready. A write may or may not have been applied. */
    OUTAGE,
    /** A password, certificate, ACL or database number is wrong. */
    CONFIGURATION,
    /** Redis answered with any other error. */
    REFUSED
  }

  private final Kind kind;

  /** Describes one failure. */
  public TransportException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** Why the call failed. */
  public Kind kind() {
    return kind;
  }
}
