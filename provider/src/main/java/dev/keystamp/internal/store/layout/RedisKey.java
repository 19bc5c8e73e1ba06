package dev.keystamp.internal.store.layout;

import java.util.Arrays;

/**
 * A key in Redis: its partition's stem, one byte that says whether it is an entry, and its name.
 *
 * @param bytes the whole key
 */
public record RedisKey(Partition partition, Bytes bytes) {

  /** The encoded key of an entry, or the name of a bookkeeping key. */
  public byte[] name() {
    return Arrays.copyOfRange(bytes.array(), partition.control().length, bytes.array().length);
  }
}
