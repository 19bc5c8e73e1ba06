package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.EntryTerms;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.IndexOps.RemoveIfListed;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import dev.keystamp.internal.store.op.WriteOps.WriteIfNewer;
import java.util.Optional;
import java.util.function.Function;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** What a caller wants done to one entry. One thread builds it and hands it to {@link Writes}. */
public final class Intent<K, V> {

  /** When the change is made. */
  enum Precondition {
    /** Whatever is there, even a lock. */
    BLIND,
    /** Whatever is there, which the caller gets back. */
    SWAP,
    ABSENT,
    PRESENT,
    VERSION,
    NEWER,
    LISTED,
    EQUAL,
    PROCESSOR;

    /** Whether statistics count a hit or a miss. */
    boolean looksUp() {
      return this != BLIND && this != NEWER && this != LISTED;
    }
  }

  public final @Nullable K key;
  @Nullable V value;
  Precondition condition = Precondition.BLIND;
  @Nullable V expected;
  long version;
  long life = Expiry.BY_POLICY;

  /** Not null for a copy of a row, which ends and is dropped as a loaded entry is. */
  @Nullable EntryTerms copy;

  boolean returnsOld;
  boolean callsWriter = true;
  byte @Nullable [] indexKey;
  @Nullable Function<MutableEntry<K, V>, @Nullable Object> processor;

  /** The key and the value as {@link #detach} has encoded them. */
  byte @Nullable [] name;

  @Nullable Encoded encoded;

  private Intent(@Nullable K key, @Nullable V value) {
    this.key = key;
    this.value = value;
  }

  public static <K, V> Intent<K, V> put(K key, V value) {
    return new Intent<K, V>(key, value);
  }

  public static <K, V> Intent<K, V> remove(K key) {
    return new Intent<K, V>(key, null);
  }

  /** Lets a function decide, while nobody else can. It runs once. */
  public static <K, V> Intent<K, V> process(
      K key, Function<MutableEntry<K, V>, @Nullable Object> processor) {
    Intent<K, V> intent = new Intent<K, V>(key, null).when(Precondition.PROCESSOR);
    intent.processor = processor;
    return intent;
  }

  /** Removes an entry, known only by its place in Redis, if it has this index key. */
  static <K, V> Intent<K, V> removeListed(byte[] indexKey) {
    Intent<K, V> intent = new Intent<K, V>(null, null).when(Precondition.LISTED).withoutWriter();
    intent.indexKey = indexKey;
    return intent;
  }

  public Intent<K, V> ifAbsent() {
    return when(Precondition.ABSENT);
  }

  public Intent<K, V> ifPresent() {
    return when(Precondition.PRESENT);
  }

  public Intent<K, V> ifEquals(V current) {
    expected = current;
    return when(Precondition.EQUAL);
  }

  public Intent<K, V> ifVersion(long current) {
    version = current;
    return when(Precondition.VERSION);
  }

  /** The change comes from the source, so it is not written back there. */
  public Intent<K, V> ifNewer(long sourceVersion) {
    version = sourceVersion;
    return when(Precondition.NEWER).withoutWriter();
  }

  public Intent<K, V> returningOld() {
    returnsOld = true;
    return condition == Precondition.BLIND ? when(Precondition.SWAP) : this;
  }

  public Intent<K, V> withoutWriter() {
    callsWriter = false;
    return this;
  }

  /** Overrides the expiry policy with a life from {@link Expiry#lifeOf}. */
  public Intent<K, V> living(long millis) {
    life = millis;
    return this;
  }

  /**
   * Encodes it now, so that its caller may change the values before it runs.
   *
   * @param shown whether the application's code will see the value, which then needs a copy
   * @return the bytes of its values
   */
  public long detach(EntryCodec<K, V> codec, boolean shown) {
    long bytes = 0;
    name = codec.encodeKey(requireNonNull(key));
    if (value != null) {
      encoded = encode(codec);
      bytes += encoded.body().bytes().length;
      value = shown ? codec.copyOf(value, encoded) : value;
    }
    if (expected != null) {
      Encoded wanted = codec.encode(expected);
      bytes += wanted.body().bytes().length;
      expected = codec.copyOf(expected, wanted);
    }
    return bytes;
  }

  Encoded encode(EntryCodec<K, V> codec) {
    if (value == null) {
      return Encoded.NOTHING;
    }
    return copy == null ? codec.encode(value) : codec.encode(value, copy.groups()).asCopy();
  }

  /** The encoded key of a detached intent. */
  public byte @Nullable [] name() {
    return name;
  }

  /** The operation that leaves the same debt if it fails, where Redis did not decide this one. */
  Optional<Op> standIn(RedisKey at) {
    return switch (condition) {
      case BLIND, SWAP, PRESENT -> Optional.of(Write.removal(at));
      case VERSION, EQUAL -> Optional.of(WriteIf.removalOf(at, version));
      case NEWER -> Optional.of(new WriteIfNewer(at, Content.NONE, version, false));
      case LISTED -> Optional.of(new RemoveIfListed(at, requireNonNull(indexKey), false));
      case ABSENT, PROCESSOR -> Optional.empty();
    };
  }

  /** The value is a copy of a row. */
  public Intent<K, V> asCopy(EntryTerms terms) {
    copy = terms;
    return living(terms.life());
  }

  private Intent<K, V> when(Precondition required) {
    condition = required;
    return this;
  }
}
