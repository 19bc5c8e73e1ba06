package dev.keystamp.internal.store.layout;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record as Redis stores it: a header that scripts write, then a body that Java writes. {@code
 * docs/internals/stored-format.md} gives the bytes.
 *
 * @param bytes the whole record
 * @param flags which optional fields it has
 * @param epoch the epoch of its partition when it was written
 * @param version its version, which is also the server's time of the write in microseconds
 * @param lease its lease, which may have run out
 * @param schema the hash of the writer's schema, or 0
 * @param indexKeys the index keys that must list it
 * @param longName the encoded key, if the name of its Redis key is only a digest
 * @param payloadAt where the value starts; at the end if there is none
 */
@SuppressWarnings("ArrayRecordComponent")
public record Envelope(
    byte[] bytes,
    int flags,
    long epoch,
    long version,
    @Nullable Lease lease,
    int schema,
    List<byte[]> indexKeys,
    byte @Nullable [] longName,
    int payloadAt) {

  /** The first byte of every record. */
  public static final int FORMAT = 1;

  /** The size of the fields that every record has. */
  public static final int HEADER = 18;

  /** Comes before a long name. No value starts with it, since it would refer to an earlier one. */
  private static final byte LONG_NAME = 1;

  /** The top bit of the grace: a caller has named the entry's life, so no read changes it. */
  private static final int FIXED_DEADLINE = 1 << 31;

  /** The bits of a record's second byte. */
  public static final class Flag {
    public static final int LEASED = 1;
    public static final int SOURCED = 2;
    public static final int SCHEMA = 4;
    public static final int GRACED = 8;
    public static final int INDEXED = 16;
    public static final int WATCHED = 32;
    public static final int ABSENT = 64;
    public static final int LOADED = 128;

    private Flag() {}
  }

  /** A lease of one of these kinds, with its token and deadline in the server's microseconds. */
  public record Lease(int kind, long token, long deadline) {
    public static final int LOCK = 1;
    public static final int LOAD = 2;
    public static final int FILL = 3;
    public static final int HOLD = 4;
  }

  /**
   * The part of a record that follows the header, with the flags for its fields.
   *
   * @param payloadAt where the value starts
   */
  public record Body(int flags, byte[] bytes, int payloadAt) {
    /** Stores nothing: the entry is removed. */
    public static final Body NONE = new Body(0, new byte[0], 0);

    /** Remembers that the source has no such row. */
    public static final Body ABSENT = new Body(Flag.ABSENT, new byte[0], 0);

    /** This body with its entry's encoded key in front of the value, if it has a value. */
    public Body withLongName(byte[] name) {
      return payloadAt == bytes.length
          ? this
          : inserting(
              0,
              payloadAt,
              ByteBuffer.allocate(5 + name.length)
                  .put(LONG_NAME)
                  .putInt(name.length)
                  .put(name)
                  .array());
    }

    /** This body of a value, marked so that no read changes its life. */
    public Body withFixedDeadline() {
      int graceAt = (flags & Flag.SCHEMA) == 0 ? 0 : Integer.BYTES;
      Body graced =
          inserting(Flag.GRACED, graceAt, new byte[(flags & Flag.GRACED) == 0 ? Integer.BYTES : 0]);
      ByteBuffer fields = ByteBuffer.wrap(graced.bytes);
      fields.putInt(graceAt, fields.getInt(graceAt) | FIXED_DEADLINE);
      return graced;
    }

    private Body inserting(int flag, int at, byte[] field) {
      ByteBuffer longer =
          ByteBuffer.allocate(bytes.length + field.length)
              .put(bytes, 0, at)
              .put(field)
              .put(bytes, at, bytes.length - at);
      return new Body(flags | flag, longer.array(), payloadAt + field.length);
    }
  }

  /** Builds a body. A schema or grace of 0 is left out. */
  public static Body body(int schema, int graceMillis, List<byte[]> indexKeys, byte[] payload) {
    if (schema == 0 && graceMillis == 0 && indexKeys.isEmpty()) {
      return new Body(0, payload, 0);
    }
    int size = (schema == 0 ? 0 : 4) + (graceMillis == 0 ? 0 : 4) + (indexKeys.isEmpty() ? 0 : 2);
    for (byte[] key : indexKeys) {
      size += 2 + key.length;
    }
    ByteBuffer out = ByteBuffer.allocate(size + payload.length);
    int flags = 0;
    if (schema != 0) {
      flags |= Flag.SCHEMA;
      out.putInt(schema);
    }
    if (graceMillis != 0) {
      flags |= Flag.GRACED;
      out.putInt(graceMillis);
    }
    if (!indexKeys.isEmpty()) {
      flags |= Flag.INDEXED;
      out.putShort((short) indexKeys.size());
      for (byte[] key : indexKeys) {
        out.putShort((short) key.length).put(key);
      }
    }
    return new Body(flags, out.put(payload).array(), size);
  }

  /** Reads a record, or returns null if the bytes are cut short or of another format. */
  public static @Nullable Envelope parse(byte @Nullable [] bytes) {
    if (bytes == null || bytes.length < HEADER || bytes[0] != FORMAT) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(bytes, 2, bytes.length - 2);
    int flags = bytes[1] & 0xff;
    long epoch = in.getLong();
    long version = in.getLong();
    try {
      Lease lease =
          (flags & Flag.LEASED) == 0
              ? null
              : new Lease(in.getInt() >>> 24, in.getLong(), in.getLong());
      if ((flags & Flag.SOURCED) != 0) {
        in.getLong();
      }
      int schema = (flags & Flag.SCHEMA) == 0 ? 0 : in.getInt();
      if ((flags & Flag.GRACED) != 0) {
        in.getInt();
      }
      List<byte[]> indexKeys = (flags & Flag.INDEXED) == 0 ? List.of() : readIndexKeys(in);
      byte[] longName =
          in.hasRemaining() && in.get(in.position()) == LONG_NAME ? readLongName(in) : null;
      return new Envelope(
          bytes, flags, epoch, version, lease, schema, indexKeys, longName, in.position());
    } catch (BufferUnderflowException e) {
      return null;
    }
  }

  private static byte[] readLongName(ByteBuffer in) {
    in.get();
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] name = new byte[length];
    in.get(name);
    return name;
  }

  private static List<byte[]> readIndexKeys(ByteBuffer in) {
    List<byte[]> keys = new ArrayList<>(2);
    for (int left = in.getChar(); left > 0; left--) {
      byte[] key = new byte[in.getChar()];
      in.get(key);
      keys.add(key);
    }
    return keys;
  }

  /** Whether it holds a value, and not only a lease or a marker. */
  public boolean hasValue() {
    return payloadAt < bytes.length;
  }

  /** Whether it has what a load found: a value, or that there is no such row. */
  public boolean wasLoaded() {
    return has(Flag.LOADED | Flag.ABSENT);
  }

  /** Whether any of the flags is set. */
  public boolean has(int anyOf) {
    return (flags & anyOf) != 0;
  }
}
