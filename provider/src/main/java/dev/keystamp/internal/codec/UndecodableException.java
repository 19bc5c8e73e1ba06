package dev.keystamp.internal.codec;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;

/** Stored bytes that this JVM cannot turn into an object. It carries no stack trace. */
public final class UndecodableException extends Exception {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_MESSAGE = 1000;

  private final Undecodable reason;

  /** Creates the exception; the message must be safe to log. */
  public UndecodableException(Undecodable reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  static UndecodableException of(Throwable thrown) {
    Fault fault = Fault.of(thrown);
    String message = String.valueOf(fault.getMessage());
    return new UndecodableException(
        fault.reason,
        Printable.of(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE))));
  }

  /** Returns why the bytes could not be used. */
  public Undecodable reason() {
    return reason;
  }
}
