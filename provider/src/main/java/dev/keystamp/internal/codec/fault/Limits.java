package dev.keystamp.internal.codec.fault;

/** The sizes beyond which the codecs refuse. */
public final class Limits {
  /** Objects nested in one value. */
  public static final int VALUE_DEPTH = 250_000;

  /** Objects nested in a value that is written and read on the caller's own stack. */
  public static final int CALLER_DEPTH = 500;

  /** Bytes in one value before compression. */
  public static final int VALUE_BYTES = 256 << 20;

  /** Objects nested in one key. */
  public static final int KEY_DEPTH = 64;

  /** Bytes in one key. */
  public static final int KEY_BYTES = 1 << 20;

  /** Characters in a big number that is a key or part of one; parsing them takes quadratic time. */
  public static final int KEY_DIGITS = 4096;

  private Limits() {}
}
