package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.Source;
import dev.keystamp.internal.engine.entry.Unwrapping;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.engine.write.Intent.Condition;
import dev.keystamp.internal.engine.write.Step.Plan;
import dev.keystamp.internal.store.layout.Envelope;
import javax.cache.integration.CacheLoader;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** Decides what happens to an entry that has been read. */
final class Decisions<K, V> {
  private final CacheDefinition<K, V> definition;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Commits<K, V> commits;

  Decisions(
      CacheDefinition<K, V> definition,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Commits<K, V> commits) {
    this.definition = definition;
    this.codec = codec;
    this.statistics = statistics;
    this.commits = commits;
  }

  void decide(Step<K, V> step, @Nullable Envelope found) {
    Intent<K, V> intent = step.intent;
    V current = intent.condition == Condition.BLIND ? null : codec.decode(found);
    Envelope prior = current != null || intent.condition == Condition.BLIND ? found : null;
    step.decided = true;
    step.prior = prior;
    step.ignoredVersion = prior == null && found != null ? found.version() : 0;
    step.old = intent.returnsOld ? current : null;
    if (intent.processor != null) {
      Entry entry = new Entry(requireNonNull(intent.key), current);
      step.result = intent.processor.apply(entry);
      step.readThrough = entry.loaded;
      boolean stores = entry.plan == Plan.STORE || entry.plan == Plan.FILL;
      commits.prepare(step, entry.plan, stores ? entry.value : null);
      return;
    }
    boolean passes =
        switch (intent.condition) {
          case ABSENT -> prior == null;
          case PRESENT -> prior != null;
          case VERSION -> prior != null && prior.version() == intent.version;
          case EQUAL -> current != null && current.equals(intent.expected);
          default -> true;
        };
    if (passes) {
      step.plan = intent.value == null ? Plan.REMOVE : Plan.STORE;
    } else {
      step.plan = intent.condition == Condition.EQUAL && prior != null ? Plan.ACCESS : Plan.NOTHING;
    }
  }

  /** What a processor works on. Only its net effect counts. */
  private final class Entry implements MutableEntry<K, V> {
    private final K key;
    private boolean inSource;
    private boolean mayLoad;
    private boolean loaded;
    private @Nullable V value;
    private Plan plan = Plan.NOTHING;

    Entry(K key, @Nullable V value) {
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
        value = statistics.observer().load(1, () -> Source.through(loader).load(key)).get(key);
        inSource = value != null;
        plan = inSource ? Plan.FILL : Plan.NOTHING;
      } else if (plan == Plan.NOTHING && value != null) {
        plan = Plan.ACCESS;
      }
      return value;
    }

    @Override
    public void setValue(V next) {
      value = requireNonNull(next, "value");
      mayLoad = false;
      plan = Plan.STORE;
    }

    @Override
    public void remove() {
      plan = plan == Plan.STORE && !inSource ? Plan.NOTHING : Plan.REMOVE;
      value = null;
      mayLoad = false;
    }

    @Override
    public <T> T unwrap(Class<T> type) {
      return Unwrapping.as(type, this);
    }
  }
}
