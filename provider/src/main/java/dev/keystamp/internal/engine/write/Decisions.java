package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.LoadSource;
import dev.keystamp.internal.engine.entry.Unwrapping;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent.Precondition;
import dev.keystamp.internal.engine.write.Step.Keep;
import dev.keystamp.internal.engine.write.Step.Premise;
import dev.keystamp.internal.engine.write.Step.Replace;
import dev.keystamp.internal.engine.write.Step.StoreRow;
import dev.keystamp.internal.store.layout.Envelope;
import javax.cache.integration.CacheLoader;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** Decides what happens to an entry that has been read. */
final class Decisions<K, V> {
  private final CacheDefinition<K, V> definition;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;

  Decisions(CacheDefinition<K, V> definition, EntryCodec<K, V> codec, Statistics statistics) {
    this.definition = definition;
    this.codec = codec;
    this.statistics = statistics;
  }

  /** If the user's code throws, the edit fails, and its step only gives the lock up. */
  Step<K, V> decide(Edit<K, V> edit, @Nullable Envelope found, Leases.@Nullable HeldLease lock) {
    Intent<K, V> intent = edit.intent;
    V current = intent.condition == Precondition.BLIND ? null : codec.decode(found);
    Envelope entry = current != null || intent.condition == Precondition.BLIND ? found : null;
    long ignoredVersion = entry == null && found != null ? found.version() : 0;
    Premise<V> premise =
        new Premise<V>(entry, ignoredVersion, intent.returnsOld ? current : null, lock);
    try {
      return intent.processor == null
          ? check(edit, premise, current)
          : process(edit, premise, current);
    } catch (RuntimeException e) {
      edit.fail(e);
      return Keep.abandoning(edit, premise);
    }
  }

  private Step<K, V> check(Edit<K, V> edit, Premise<V> premise, @Nullable V current) {
    Intent<K, V> intent = edit.intent;
    Envelope entry = premise.entry();
    boolean passes =
        switch (intent.condition) {
          case ABSENT -> entry == null;
          case PRESENT -> entry != null;
          case VERSION -> entry != null && entry.version() == intent.version;
          case EQUAL -> current != null && current.equals(intent.expected);
          default -> true;
        };
    return passes
        ? new Replace<K, V>(edit, premise, intent.value, edit.encoded, false, null)
        : new Keep<>(edit, premise, intent.condition == Precondition.EQUAL && entry != null, null);
  }

  private Step<K, V> process(Edit<K, V> edit, Premise<V> premise, @Nullable V current) {
    ProcessedEntry entry = new ProcessedEntry(requireNonNull(edit.intent.key), current);
    Object result = requireNonNull(edit.intent.processor).apply(entry);
    return switch (entry.use) {
      case NONE, READ -> new Keep<>(edit, premise, entry.use == Use.READ, result);
      case LOADED ->
          new StoreRow<>(edit, premise, codec.encode(requireNonNull(entry.value)), result);
      case SET, REMOVED ->
          new Replace<K, V>(
              edit,
              premise,
              entry.value,
              entry.value == null ? Encoded.NOTHING : codec.encode(entry.value),
              entry.loaded,
              result);
    };
  }

  /** The net effect of what a processor has done. */
  private enum Use {
    NONE,
    READ,
    LOADED,
    SET,
    REMOVED
  }

  /** What a processor works on. */
  private final class ProcessedEntry implements MutableEntry<K, V> {
    private final K key;
    private boolean inSource;
    private boolean mayLoad;
    private boolean loaded;
    private @Nullable V value;
    private Use use = Use.NONE;

    ProcessedEntry(K key, @Nullable V value) {
      this.key = key;
      this.value = value;
      this.inSource = value != null;
      this.mayLoad = value == null;
    }

    @Override
    public K getKey() {
      return key;
    }

    @Override
    public boolean exists() {
      return value != null;
    }

    @Override
    public @Nullable V getValue() {
      CacheLoader<K, V> loader = definition.readThrough();
      if (mayLoad && loader != null) {
        mayLoad = false;
        loaded = true;
        value = statistics.observer().load(1, () -> LoadSource.through(loader).load(key)).get(key);
        inSource = value != null;
        use = inSource ? Use.LOADED : Use.NONE;
      } else if (use == Use.NONE && value != null) {
        use = Use.READ;
      }
      return value;
    }

    @Override
    public void setValue(V next) {
      value = requireNonNull(next, "value");
      mayLoad = false;
      use = Use.SET;
    }

    @Override
    public void remove() {
      use = use == Use.SET && !inSource ? Use.NONE : Use.REMOVED;
      value = null;
      mayLoad = false;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
      return Unwrapping.as(type, this);
    }
  }
}
