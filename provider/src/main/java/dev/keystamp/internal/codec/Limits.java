package dev.keystamp.internal.codec;

/** The sizes beyond which the codecs refuse. */
final class Limits {
  /** Objects nested in one value. */
  static final int VALUE_DEPTH = 500;

  /** Bytes in one value before compression. */
  static final int VALUE_BYTES = 256 << 20;

  /** Objects nested in one key. */
  static final int KEY_DEPTH = 64;

  /** Bytes in one key. */
  static final int KEY_BYTES = 1 << 20;

  /** Characters in a big number that is a key or part of one; parsing them takes quadratic time. */
  static final int KEY_DIGITS = 4096;

  private Limits() {}
}
