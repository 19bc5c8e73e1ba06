package dev.keystamp.internal.store.layout;

/** Sizes and times that all JVMs must agree on. */
public final class Format {
  public static final int VERSION = Envelope.FORMAT;
  public static final int HEADER = Envelope.HEADER;

  /** The size of a control record's fixed fields. */
  public static final int CONTROL = 44;

  /** The size of a lease in a record. */
  public static final int LEASE = 20;

  /** The size of a member in a control record. */
  public static final int MEMBER = 17;

  /** What is added to a number to store it as a member's deadline, which then never comes. */
  public static final long FOR_GOOD = 1L << 52;

  /** The first letter of a unique index's keys. */
  public static final int UNIQUE = 'u';

  public static final int UNIQUE_IGNORING_CASE = 'U';

  /** The index of the tags that callers give their entries, which no cache declares. */
  public static final String TAGS = "g:#tag";

  /** The first byte of a name that is the digest of a long key. */
  public static final int DIGESTED = 0xFE;

  public static final int NEAR_LEASE_MILLIS = 1000;
  public static final int NEAR_MEMBERSHIP_MILLIS = 600_000;
  public static final int LISTENER_LEASE_MILLIS = 10_000;

  /** How long the copy for an expiry event outlives its entry. */
  public static final int SHADOW_MILLIS = 30_000;

  public static final int JOURNAL_KEYS = 4096;

  private Format() {}
}
