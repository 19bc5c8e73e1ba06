package dev.keystamp.internal.codec;

/** Stored bytes that this JVM cannot turn into an object. It carries no stack trace. */
public final class UndecodableException extends Exception {
  private static final long serialVersionUID = 1L;

  /** Why the bytes could not be used. */
  public enum Reason {
    /** They were written from another shape of a class. */
    CLASS_CHANGED,
    /** They name a class that the loader does not have. */
    CLASS_MISSING,
    /** They name a class that a guard does not admit. */
    CLASS_REFUSED,
    /** They are damaged, or beyond a limit. */
    CORRUPT
  }

  private final Reason reason;

  /** Creates the exception; the message must be safe to log. */
  public UndecodableException(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  /** Returns why the bytes could not be used. */
  public Reason reason() {
    return reason;
  }
}
