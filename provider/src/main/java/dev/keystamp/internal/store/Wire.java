package dev.keystamp.internal.store;

import dev.keystamp.internal.codec.Envelope;

/**
 * The numbers that Java and the scripts share. Those in {@link Format}, {@link Role}, {@link Mark},
 * {@link Subject} and {@link Event} are stored or published, so they belong to the stored format.
 */
public final class Wire {
  private Wire() {}

  /** Sizes and times that all JVMs must agree on. */
  public static final class Format {
    public static final int VERSION = Envelope.FORMAT;
    public static final int HEADER = Envelope.HEADER;

    /** The size of a control record's fixed fields. */
    public static final int CONTROL = 44;

    /** The size of a lease in a record. */
    public static final int LEASE = 20;

    public static final int NEAR_LEASE_MILLIS = 1000;
    public static final int LISTENER_LEASE_MILLIS = 10_000;

    /** How long the copy for an expiry event outlives its entry. */
    public static final int SHADOW_MILLIS = 30_000;

    public static final int JOURNAL_KEYS = 4096;

    private Format() {}
  }

  /** What a member of a partition is, as bits. */
  public static final class Role {
    public static final int NEAR = 1;
    public static final int NEAR_EVENTUAL = 2;
    public static final int LISTENER = 4;
    public static final int OLD_VALUES = 8;
    public static final int EXPIRY = 16;
    public static final int HOLD = 32;

    private Role() {}
  }

  /** Bits in a control record and in a lease. */
  public static final class Mark {
    /** Control record: a value has been stored in this epoch. */
    public static final int USED = 1;

    /** Control record: entries of earlier epochs are still to be deleted. */
    public static final int LITTERED = 2;

    /** Lease: somebody waits for it. */
    public static final int AWAITED = 1;

    /** Lease: a hold that a second writer has touched. */
    public static final int SHARED = 2;

    private Mark() {}
  }

  /** What an item of an announcement tells near caches to drop. */
  public static final class Subject {
    public static final int NOTHING = 0;
    public static final int KEY = 1;
    public static final int INDEX = 2;
    public static final int ALL = 3;

    private Subject() {}
  }

  /** The kinds of listener event. */
  public static final class Event {
    public static final int CREATED = 1;
    public static final int UPDATED = 2;
    public static final int REMOVED = 3;
    public static final int EXPIRED = 4;

    /** Marks the place of a change that only its writer listens to. */
    public static final int ECHO = 5;

    private Event() {}
  }

  /** Lives that are not a number of milliseconds. */
  public static final class Life {
    public static final long ETERNAL = -1;
    public static final long KEEP = -2;

    private Life() {}
  }

  /** Options of an {@link Op}, as bits. */
  public static final class Option {
    /** Return the live record that the operation found. */
    public static final int RECORD = 1;

    /** Load even over a live entry. */
    public static final int RELOAD = 2;

    /** A remembered absence counts as present. */
    public static final int HEED_ABSENT = 4;

    /** Leave the entries in Redis alone. */
    public static final int NEAR_ONLY = 8;

    private Option() {}
  }

  /** What comes after a status in a script's reply, as bits above those of {@link Reply}. */
  public static final class Follows {
    public static final int STAMP = 128;
    public static final int RECORD = 256;

    private Follows() {}
  }
}
