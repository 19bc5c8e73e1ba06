package dev.keystamp.internal.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.codec.KeyText;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import dev.keystamp.internal.engine.entry.Codecs;
import dev.keystamp.internal.engine.fleet.FleetInquiry;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.RecordInspector;
import dev.keystamp.internal.store.RecordInspector.InspectedRecord;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.spi.inspect.EntrySize;
import dev.keystamp.spi.inspect.EntryState;
import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.InspectedIndex;
import dev.keystamp.spi.inspect.InvalidationScript;
import dev.keystamp.spi.inspect.MissReason;
import dev.keystamp.spi.inspect.StoredEntry;
import dev.keystamp.spi.inspect.StoredKey;
import dev.keystamp.spi.inspect.Watch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import javax.cache.expiry.EternalExpiryPolicy;

/** One cache as it is in Redis, opened without its classes, indexes or schema. */
final class StoredCache implements InspectedCache {
  private static final Map<String, String> FOR_A_TOOL =
      Map.of("near.max-entries", "0", "near.max-bytes", "0", "on-outage", "throw");

  private final ManagerRuntime runtime;
  private final String name;
  private final CacheSettings settings;
  private final Codecs codecs;
  private final RecordInspector records;
  private final Purpose purpose;
  private final Map<Integer, CacheEngine<Object, Object>> engines = new HashMap<>();

  /** Asks Redis how the cache is laid out. */
  StoredCache(ManagerRuntime runtime, String name) {
    this.runtime = runtime;
    this.name = name;
    this.settings = runtime.settings().cache(name, FOR_A_TOOL);
    this.codecs = runtime.codecs(settings);
    this.records = new RecordInspector(runtime.transport());
    this.purpose = isSpread() ? Purpose.GENERAL : Purpose.TRANSACTIONS_ON_ONE_CLOCK;
  }

  /** Behind a proxy, to open a cache as spread would refuse one that is not, or create it. */
  private boolean isSpread() {
    boolean clustered = runtime.transport().clustered();
    try (CacheEngine<Object, Object> probe =
        newEngine(clustered ? Purpose.GENERAL : Purpose.TRANSACTIONS_ON_ONE_CLOCK, 0)) {
      List<Control> controls = controlsOf(probe.store());
      return clustered ? !hasOnePartition(controls) : controls.get(0).partitions() > 1;
    }
  }

  /**
   * A control record says so, unless only 0.1.0 has written it. There, a cache that keeps a journal
   * for good makes all its control records when it opens, so if only the first exists, it has one.
   */
  private static boolean hasOnePartition(List<Control> controls) {
    Control first = controls.get(0);
    return first.partitions() == 0
        ? first.journalledForGood()
            && controls.stream().skip(1).allMatch(control -> control.epoch() == 0)
        : first.partitions() == 1;
  }

  private CacheEngine<Object, Object> newEngine(Purpose layout, int schema) {
    return new CacheEngine<>(
        runtime,
        new CacheDefinition<>(
            name,
            Object.class,
            Object.class,
            settings,
            List.of(),
            new EternalExpiryPolicy(),
            null,
            null,
            layout),
        OptionalInt.of(schema));
  }

  /** An engine that sees records as their writer does, so that its listeners hear of removals. */
  CacheEngine<Object, Object> engineFor(int schema) {
    return engines.computeIfAbsent(schema, hash -> newEngine(purpose, hash));
  }

  /** For all that does not depend on a schema. */
  Store store() {
    return engineFor(0).store();
  }

  List<Control> controls() {
    return controlsOf(store());
  }

  private static List<Control> controlsOf(Store store) {
    return List.copyOf(store.controls().values());
  }

  /** Those of these keys whose entries are served. */
  List<InspectedRecord> live(List<RedisKey> keys) {
    return records.of(keys).stream().filter(seen -> seen.state() == EntryState.LIVE).toList();
  }

  byte[] encode(Object key) {
    return codecs.keys().encode(key instanceof StoredKey stored ? new KeyText(stored.text()) : key);
  }

  static StoredKey keyIn(RedisKey key) {
    return keyIn(key.name());
  }

  static StoredKey keyIn(byte[] encoded) {
    return new StoredKey(new String(encoded, UTF_8));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public StoredKey keyOf(Object key) {
    return keyIn(encode(key));
  }

  @Override
  public Map<StoredKey, EntryState> statesOf(Collection<StoredKey> keys) {
    Map<StoredKey, EntryState> states = new HashMap<>();
    inspect(keys).forEach((key, seen) -> states.put(key, seen.state()));
    return states;
  }

  private Map<StoredKey, InspectedRecord> inspect(Collection<StoredKey> keys) {
    Map<StoredKey, RedisKey> places = new LinkedHashMap<>();
    keys.forEach(key -> places.put(key, store().keyOf(encode(key))));
    Map<RedisKey, InspectedRecord> byPlace = new HashMap<>();
    records.of(List.copyOf(places.values())).forEach(seen -> byPlace.put(seen.key(), seen));
    Map<StoredKey, InspectedRecord> byKey = new LinkedHashMap<>();
    places.forEach((key, place) -> byKey.put(key, requireNonNull(byPlace.get(place))));
    return byKey;
  }

  @Override
  public Optional<StoredEntry> entry(StoredKey key) {
    InspectedRecord seen = records.whole(store().keyOf(encode(key)));
    Envelope record = seen.envelope();
    if (record == null) {
      return Optional.empty();
    }
    String node = runtime.transport().masterOf(seen.key().partition().hashSlot());
    return Optional.of(StoredEntries.of(key, seen, record, node, codecs.values()));
  }

  @Override
  public Iterator<List<EntrySize>> entries() {
    Pages pages = store().keys(store().partitions());
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return !pages.finished();
      }

      @Override
      public List<EntrySize> next() {
        if (pages.finished()) {
          throw new NoSuchElementException();
        }
        return live(pages.next()).stream()
            .map(seen -> new EntrySize(keyIn(seen.key()), seen.bytes()))
            .toList();
      }
    };
  }

  @Override
  public List<InspectedIndex> indexes() {
    return controls().stream()
        .flatMap(control -> control.indexes().stream())
        .distinct()
        .<InspectedIndex>map(index -> new StoredIndex(this, index))
        .toList();
  }

  @Override
  public List<InspectedIndex> indexesNamed(String indexName) {
    List<InspectedIndex> found =
        indexes().stream().filter(index -> index.name().equals(indexName)).toList();
    return found.isEmpty() && !indexName.isEmpty() && controls().stream().noneMatch(Control::used)
        ? List.of(new StoredIndex(this, new IndexName(indexName, false, false)))
        : found;
  }

  @Override
  public void invalidate(Collection<StoredKey> keys) {
    Map<Integer, List<Object>> bySchema = new HashMap<>();
    inspect(keys)
        .forEach(
            (key, seen) ->
                bySchema
                    .computeIfAbsent(seen.schema(), none -> new ArrayList<>())
                    .add(new KeyText(key.text())));
    bySchema.forEach((schema, its) -> engineFor(schema).removals().invalidate(its));
  }

  @Override
  public Map<StoredKey, MissReason> explainMisses(Collection<StoredKey> keys, Duration patience) {
    List<String> texts = keys.stream().map(StoredKey::text).toList();
    FleetInquiry.FleetAnswers fleet = runtime.fleet().ask(name, texts, patience);
    Map<Partition, Control> controls = store().controls();
    Map<StoredKey, MissReason> reasons = new LinkedHashMap<>();
    inspect(keys)
        .forEach(
            (key, seen) -> {
              Partition partition = seen.key().partition();
              Control control = requireNonNull(controls.get(partition));
              boolean restored = records.restoredEpoch(partition) == control.epoch();
              MissExplanation.of(key.text(), seen, control, restored, fleet)
                  .ifPresent(reason -> reasons.put(key, reason));
            });
    return reasons;
  }

  @Override
  public InvalidationScript invalidationScript() {
    String first = new String(store().partitions().get(0).control(), UTF_8);
    return new InvalidationScript(1, name, List.of(first), store().exportedScript());
  }

  @Override
  public boolean belongsToFramework() {
    return controls().stream().anyMatch(Control::journalledForGood);
  }

  @Override
  public void clear() {
    engineFor(0).removals().clear();
  }

  @Override
  public boolean littered() {
    return controls().stream().anyMatch(Control::littered);
  }

  @Override
  public Watch watch(boolean expiries, Consumer<Watch.Change> receiver) {
    return new ChangeWatch(this, runtime.scheduler(), expiries, receiver);
  }

  @Override
  public void close() {
    engines.values().forEach(CacheEngine::close);
  }
}
