package dev.keystamp.internal.codec.value.graph;

/** The number in front of each object in a payload. These numbers are stored: never change one. */
public final class Tag {
  static final int NULL = 0;

  /** An object met before, by its number. */
  static final int REFERENCE = 1;

  /** Only as a payload's first byte: the plain length and an LZ4 block follow. */
  public static final int COMPRESSED = 2;

  /** A class's first object: a fingerprint and the class name follow. */
  public static final int NAMED = 3;

  /** The first object of exactly the declared class: a fingerprint follows. */
  static final int DECLARED = 4;

  /** A class name, then what its {@code writeReplace} returned. */
  public static final int STAND_IN = 5;

  public static final int STRING = 6;

  /** Only in front of the root: a depth follows, which is more than a caller's stack bears. */
  public static final int DEEP = 98;

  /** A class's tag, then one of its constants. */
  public static final int CONSTANT = 111;

  /** This and higher tags count the classes that the payload has already introduced. */
  public static final int FIRST_SEEN = 112;

  /** In front of a string: this and higher numbers give the length of its Latin-1 bytes. */
  public static final int TEXT_LATIN = 3;

  /** In front of a string: Kryo's own encoding follows. */
  static final int TEXT_WIDE = 2;

  /** Strings of this length are numbered like objects, so that a repeated one is stored once. */
  static final int SHARED_TEXT_LENGTH = 128;

  /** Not stored: the number of an object that nothing may refer to. */
  static final int UNNUMBERED = -1;

  private Tag() {}
}
