package dev.keystamp.internal.store.layout;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A key in Redis: its partition's stem, one byte that says whether it is an entry, and its name.
 *
 * @param bytes the whole key
 * @param longName the encoded key, if the name is only its digest and the key is known
 */
@SuppressWarnings("ArrayRecordComponent")
public record RedisKey(Partition partition, Bytes bytes, byte @Nullable [] longName) {
  /** A key whose name says all that is known of it. */
  public RedisKey(Partition partition, Bytes bytes) {
    this(partition, bytes, null);
  }

  /** The encoded key of an entry. It is a digest if only the entry's record knows the key. */
  public byte[] name() {
    return longName != null ? longName : Spelling.read(spelledName());
  }

  /** The name as scripts and messages have it. */
  public byte[] spelledName() {
    return Arrays.copyOfRange(bytes.array(), partition.control().length, bytes.array().length);
  }

  /** Whether its name is a digest, so that its record must hold the key. */
  public boolean digested() {
    return Spelling.isDigest(bytes.array(), partition.control().length);
  }

  /** This key with the long name that its record holds, if it has one. */
  public RedisKey namedBy(@Nullable Envelope record) {
    return record == null || record.longName() == null
        ? this
        : new RedisKey(partition, bytes, record.longName());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RedisKey that
        && partition == that.partition
        && bytes.equals(that.bytes);
  }

  @Override
  public int hashCode() {
    return bytes.hashCode();
  }
}
