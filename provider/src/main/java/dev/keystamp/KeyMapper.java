package dev.keystamp;

/**
 * Says what identifies the keys of one type, where Keystamp cannot find out or would refuse them.
 * Name the implementation in {@code META-INF/services/dev.keystamp.KeyMapper}; it is found through
 * the cache manager's class loader, and every JVM that uses the cache needs it.
 *
 * <p>It applies to the type and its subtypes, also inside other keys and in index keys, but not to
 * strings, boxes, enums and UUIDs. It is called on many threads at once.
 *
 * @param <K> the type of key
 */
public interface KeyMapper<K> {
  /** Returns the type. Its name is part of the stored key. */
  Class<K> type();

  /** Returns the same text, in every JVM, exactly for the keys that are to be one entry. */
  String toText(K key);

  /** Returns a key that has this text. Iterators and listeners need it. */
  K fromText(String text);
}
