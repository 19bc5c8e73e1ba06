package dev.keystamp.spi.inspect;

import java.util.List;

/** An index of an {@link InspectedCache}. */
public interface InspectedIndex {

  /** The index's name. */
  String name();

  /** The stored form of an index key, in lower case if the index ignores case. */
  StoredKey keyOf(Object indexKey);

  /** The keys of up to this many of the entries under an index key. */
  List<StoredKey> entries(StoredKey indexKey, long limit);

  /** How many partitions hold entries that lack this index. {@link #removeAll} clears those. */
  long partitionsWithoutIt();

  /** Does what {@link dev.keystamp.KeystampCache#removeAllBy} does, and counts the entries. */
  long removeAll(StoredKey indexKey);
}
