package dev.keystamp.spi.inspect;

import java.time.Duration;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** One cache as it is in Redis, for one thread at a time. No read extends an entry's life. */
public interface InspectedCache extends AutoCloseable {

  /** The cache's name. */
  String name();

  /**
   * The stored form of a key. That of a {@link StoredKey} is its text as Redis would hold it.
   *
   * @throws javax.cache.CacheException if the object cannot be a key
   */
  StoredKey keyOf(Object key);

  /** What Redis has under each key. No value crosses the network. */
  Map<StoredKey, EntryState> statesOf(Collection<StoredKey> keys);

  /** All that Redis has under a key. Decoding its value runs the code of the value's classes. */
  Optional<StoredEntry> entry(StoredKey key);

  /**
   * Walks over the entries that applications are served. Each step is one short call to each
   * master, and may find nothing. An entry may come twice.
   */
  Iterator<List<EntrySize>> entries();

  /** The indexes that the entries were written with. */
  List<InspectedIndex> indexes();

  /**
   * The indexes of this name; a rolling deploy can leave several kinds. A cache that has stored
   * nothing since it was last emptied is taken to have one, since a load may be under way.
   */
  List<InspectedIndex> indexesNamed(String name);

  /** Does what {@link dev.keystamp.KeystampCache#invalidateAll} does. */
  void invalidate(Collection<StoredKey> keys);

  /**
   * Says why those of these keys that have no entry have none. It asks the running JVMs what they
   * remember, and waits this long for those that do not answer.
   */
  Map<StoredKey, MissReason> explainMisses(Collection<StoredKey> keys, Duration patience);

  /** The script with which clients in other languages invalidate this cache's keys. */
  InvalidationScript invalidationScript();

  /** Tells whether a framework, such as Hibernate's region factory, keeps its journal for good. */
  boolean belongsToFramework();

  /** Empties the cache. Until it is closed, this object goes on to free the entries' memory. */
  void clear();

  /** Tells whether the memory of cleared entries is still to be freed. */
  boolean littered();

  /**
   * Joins the cache's listeners.
   *
   * @param expiries whether to report expiries, for which Redis keeps a copy of each entry that has
   *     a TTL
   * @param receiver runs on a connection's thread, and must not block
   */
  Watch watch(boolean expiries, Consumer<Watch.Change> receiver);

  @Override
  void close();
}
