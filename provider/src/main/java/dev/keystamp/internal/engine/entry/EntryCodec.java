package dev.keystamp.internal.engine.entry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.Index;
import dev.keystamp.NotCacheableException;
import dev.keystamp.internal.codec.UndecodableException;
import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Envelope.Body;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns one cache's keys and values into bytes and back. What cannot be decoded is a counted miss.
 */
public final class EntryCodec<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(EntryCodec.class);
  private static final int MAX_TEMPLATE_BYTES = 64 * 1024;
  private static final int MAX_INDEX_KEYS = 1000;
  private static final int MAX_INDEX_KEY_BYTES = 8192;

  /** A value ready to store. */
  public record Encoded(Body body, List<byte[]> indexKeys) {
    public static final Encoded NOTHING = new Encoded(Body.NONE, List.of());
    public static final Encoded ABSENT = new Encoded(Body.ABSENT, List.of());

    /** The value with the lives of a new entry and of one that replaces another. */
    public Content content(long life, long updateLife) {
      return new Content(body, indexKeys, life, updateLife);
    }

    public Content content(long life) {
      return content(life, life);
    }

    /** The same, marked as a copy of a row, which goes whenever loaded entries do. */
    public Encoded asCopy() {
      return new Encoded(
          new Body(body.flags() | Envelope.Flag.LOADED, body.bytes(), body.payloadAt()), indexKeys);
    }

    public boolean hasValue() {
      return body.payloadAt() < body.bytes().length;
    }

    public Payload payload() {
      return new Payload(body.bytes(), body.payloadAt());
    }
  }

  /** A value's bytes, from which each reader decodes a copy. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Payload(byte[] buffer, int offset) {
    public static @Nullable Payload of(@Nullable Envelope envelope) {
      return envelope == null ? null : new Payload(envelope.bytes(), envelope.payloadAt());
    }
  }

  private final String cache;
  private final Class<K> keyType;
  private final Class<V> valueType;
  private final Codecs codecs;
  private final Store store;
  private final Statistics statistics;
  private final List<Index<V, ?>> indexes;
  private final List<byte[]> prefixes = new ArrayList<>();
  private final int schema;
  private final int grace;
  private final Set<Undecodable> logged = ConcurrentHashMap.newKeySet();

  public EntryCodec(
      CacheDefinition<K, V> definition,
      Store store,
      Codecs codecs,
      int grace,
      Statistics statistics) {
    this.cache = definition.name();
    this.keyType = boxed(definition.keyType());
    this.valueType = boxed(definition.valueType());
    this.indexes = definition.indexes();
    this.schema = hashOf(definition.settings().schema());
    this.codecs = codecs;
    this.store = store;
    this.grace = grace;
    this.statistics = statistics;
    indexes.forEach(index -> prefixes.add(nameOf(index).keyPrefix()));
  }

  @SuppressWarnings("unchecked")
  private static <T> Class<T> boxed(Class<T> type) {
    return (Class<T>) MethodType.methodType(type).wrap().returnType();
  }

  /** The hash of a {@code schema} setting, as records hold it. */
  public static int hashOf(String schema) {
    CRC32 crc = new CRC32();
    crc.update(schema.getBytes(UTF_8));
    return schema.isEmpty() ? 0 : (int) crc.getValue() | 1;
  }

  public static IndexName nameOf(Index<?, ?> index) {
    return new IndexName(index.name(), index.isUnique(), index.ignoresCase());
  }

  public int schema() {
    return schema;
  }

  public boolean declares(Index<?, ?> index) {
    return prefixOf(index) != null;
  }

  /** Null unless this cache declares that index, or one that Redis would take for it. */
  @SuppressWarnings("ReferenceEquality")
  private byte @Nullable [] prefixOf(Index<?, ?> index) {
    for (int i = 0; i < indexes.size(); i++) {
      Index<V, ?> declared = indexes.get(i);
      if (declared == index
          || (declared.name().equals(index.name()) && nameOf(declared).equals(nameOf(index)))) {
        return prefixes.get(i);
      }
    }
    return null;
  }

  /** Where the entry with this key lives. */
  public RedisKey keyOf(K key) {
    return store.keyOf(encodeKey(key));
  }

  public byte[] encodeKey(K key) {
    return codecs.keys().encode(checked(keyType, key, "keys"));
  }

  public Encoded encode(V value) {
    return encode(value, List.of());
  }

  /** Encodes a value that is also in these groups. */
  public Encoded encode(V value, List<NewEntry.Group> groups) {
    byte[] payload = codecs.values().encode(checked(valueType, value, "values"));
    List<byte[]> indexKeys =
        indexes.isEmpty() && groups.isEmpty() ? List.of() : indexKeysOf(value, groups);
    return new Encoded(Envelope.body(schema, grace, indexKeys, payload), indexKeys);
  }

  @SuppressWarnings("unchecked")
  public byte[] indexKey(NewEntry.Group group) {
    return indexKey((Index<V, Object>) group.index(), group.key());
  }

  public <I> byte[] indexKey(Index<V, I> index, I key) {
    byte[] prefix = prefixOf(index);
    return indexKey(
        index, prefix != null ? prefix : nameOf(index).keyPrefix(), index.normalize(key));
  }

  private byte[] indexKey(Index<V, ?> index, byte[] prefix, Object normal) {
    byte[] tail = codecs.keys().encode(normal);
    if (tail.length > MAX_INDEX_KEY_BYTES) {
      throw new NotCacheableException(
          "A key of %s of cache '%s' takes %d bytes; the limit is %d"
              .formatted(index, cache, tail.length, MAX_INDEX_KEY_BYTES),
          null);
    }
    return store.indexKeyOf(prefix, tail);
  }

  /** Whether this JVM's definition of an index also puts the value under this key. */
  public boolean standsUnder(Index<V, ?> index, V value, byte[] indexKey) {
    byte[] prefix = prefixOf(index);
    for (Object key : index.keysOf(value)) {
      if (prefix != null && Arrays.equals(indexKey(index, prefix, key), indexKey)) {
        return true;
      }
    }
    return false;
  }

  private List<byte[]> indexKeysOf(V value, List<NewEntry.Group> groups) {
    List<byte[]> all = new ArrayList<>(indexes.size() + groups.size());
    for (int i = 0; i < indexes.size(); i++) {
      List<Object> keys = indexes.get(i).keysOf(value);
      for (Object key : keys.size() > 1 ? new LinkedHashSet<>(keys) : keys) {
        addWithinLimit(all, indexKey(indexes.get(i), prefixes.get(i), key));
      }
    }
    if (!groups.isEmpty()) {
      Set<Bytes> seen = new HashSet<>(all.stream().map(Bytes::new).toList());
      for (NewEntry.Group group : groups) {
        byte[] indexKey = indexKey(group);
        if (seen.add(new Bytes(indexKey))) {
          addWithinLimit(all, indexKey);
        }
      }
    }
    return all;
  }

  private void addWithinLimit(List<byte[]> indexKeys, byte[] another) {
    if (indexKeys.size() == MAX_INDEX_KEYS) {
      throw new NotCacheableException(
          "An entry of cache '%s' has more than %d index keys".formatted(cache, MAX_INDEX_KEYS),
          null);
    }
    indexKeys.add(another);
  }

  public @Nullable K decodeKey(RedisKey redisKey) {
    try {
      Object key = codecs.keys().decode(redisKey.name(), keyType);
      return keyType.isInstance(key) ? keyType.cast(key) : null;
    } catch (UndecodableException e) {
      count(e);
      return null;
    }
  }

  public @Nullable V decode(@Nullable Envelope envelope) {
    return envelope == null || !envelope.hasValue()
        ? null
        : decode(envelope.bytes(), envelope.payloadAt());
  }

  public @Nullable V decode(@Nullable Payload payload) {
    return payload == null ? null : decode(payload.buffer(), payload.offset());
  }

  private @Nullable V decode(byte[] buffer, int offset) {
    try {
      return valueType.cast(
          codecs.values().decode(buffer, offset, buffer.length - offset, valueType));
    } catch (UndecodableException e) {
      count(e);
      return null;
    }
  }

  /**
   * A private twin of a decoded value from which to make copies, or null if that cannot be done.
   */
  public @Nullable V template(V value, Envelope envelope) {
    V twin = envelope.bytes().length > MAX_TEMPLATE_BYTES ? null : decode(envelope);
    return twin != null && codecs.values().canCopy(twin, value) ? twin : null;
  }

  /** An equal value that no caller can change, made from its encoding. */
  public V copyOf(V value, Encoded encoded) {
    V copy = ValueCodec.isDeeplyImmutable(value) ? value : decode(encoded.payload());
    if (copy == null) {
      throw new CacheException(
          "Cache '%s' could not read back a %s".formatted(cache, value.getClass().getName()));
    }
    return copy;
  }

  /** Where the entry with this encoded key lives. */
  public RedisKey keyNamed(byte[] name) {
    return store.keyOf(name);
  }

  public V copy(V template) {
    return valueType.cast(codecs.values().copy(template));
  }

  private void count(UndecodableException e) {
    statistics.observer().undecodable(e.reason());
    if (logged.add(e.reason())) {
      LOG.warn(
          "Cache '{}' holds an entry that counts as a miss here: {}. Others like it are not logged.",
          cache,
          e.getMessage());
    }
  }

  private Object checked(Class<?> type, Object object, String what) {
    if (!type.isInstance(object)) {
      throw new ClassCastException(
          "Cache '%s' takes %s of %s, not of %s"
              .formatted(cache, what, type.getName(), object.getClass().getName()));
    }
    return object;
  }
}
