package dev.keystamp.internal.store;

import java.util.Arrays;

/**
 * A key in Redis: its partition's stem, one byte that says whether it is an entry, and its name.
 *
 * @param key the whole key
 */
public record Slot(Partition partition, Bytes key) {

  /** The encoded key of an entry, or the name of a bookkeeping key. */
  public byte[] name() {
    return Arrays.copyOfRange(key.array(), partition.control.length, key.array().length);
  }
}
