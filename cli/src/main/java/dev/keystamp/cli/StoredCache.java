package dev.keystamp.cli;

import dev.keystamp.internal.codec.KeyText;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import dev.keystamp.internal.engine.event.ChangeFeed;
import dev.keystamp.internal.store.Channels.Change;
import dev.keystamp.internal.store.Pages;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.TouchOps.Ping;
import dev.keystamp.internal.transport.Subscription;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import javax.cache.expiry.EternalExpiryPolicy;

/** One cache as it is in Redis, opened without its classes, indexes or schema. */
final class StoredCache implements AutoCloseable {
  /** How Hibernate's name for this region ends, after any region prefix. */
  private static final String TIMESTAMPS_REGION = "default-update-timestamps-region";

  private static final Map<String, String> FOR_A_TOOL =
      Map.of("near.max-entries", "0", "near.max-bytes", "0", "on-outage", "throw");

  /** The start of a key's record. */
  record Glimpse(RedisKey slot, State state, int schema) {
    KeyText key() {
      return KeyForms.of(slot.name());
    }
  }

  private final Session session;
  private final CacheDefinition<Object, Object> definition;
  private final Map<Integer, CacheEngine<Object, Object>> engines = new HashMap<>();

  StoredCache(Session session, String name) {
    this.session = session;
    this.definition =
        new CacheDefinition<>(
            name,
            Object.class,
            Object.class,
            session.host().settings().cache(name, FOR_A_TOOL),
            List.of(),
            new EternalExpiryPolicy(),
            null,
            null,
            name.endsWith(TIMESTAMPS_REGION) ? Purpose.TRANSACTIONS_ON_ONE_CLOCK : Purpose.GENERAL);
  }

  String name() {
    return definition.name();
  }

  CacheSettings settings() {
    return definition.settings();
  }

  /** An engine that sees records as their writer does, so that its listeners hear of removals. */
  CacheEngine<Object, Object> engineFor(int schema) {
    return engines.computeIfAbsent(
        schema, hash -> new CacheEngine<>(session.host(), definition, OptionalInt.of(hash)));
  }

  /** For all that does not depend on a schema. */
  CacheEngine<Object, Object> engine() {
    return engineFor(0);
  }

  Store store() {
    return engine().store();
  }

  List<Control> controls() {
    return store().partitions().stream().map(store()::control).toList();
  }

  /** Looks at these keys, with little traffic however large their values are. */
  Map<KeyText, Glimpse> glimpseKeys(List<KeyText> keys) {
    Map<KeyText, Glimpse> seen = new HashMap<>();
    glimpse(keys.stream().map(key -> store().keyOf(KeyForms.bytes(key))).toList())
        .forEach(glimpse -> seen.put(glimpse.key(), glimpse));
    return seen;
  }

  List<Glimpse> glimpse(List<RedisKey> slots) {
    List<byte[]> keys = slots.stream().map(slot -> slot.bytes().array()).toList();
    List<Optional<Object>> starts =
        session.redis().askEach(keys, "GETRANGE", Redis.KEY, 0, Envelope.START - 1);
    Map<Partition, Control> controls = new HashMap<>();
    List<Glimpse> glimpses = new ArrayList<>(slots.size());
    for (int i = 0; i < slots.size(); i++) {
      RedisKey slot = slots.get(i);
      Envelope start = Envelope.parseStart((byte[]) starts.get(i).orElse(new byte[0]));
      if (start == null) {
        glimpses.add(new Glimpse(slot, State.MISSING, 0));
      } else {
        long epoch = controls.computeIfAbsent(slot.partition(), store()::control).epoch();
        glimpses.add(new Glimpse(slot, State.of(start, epoch), start.schema()));
      }
    }
    return glimpses;
  }

  /** The live entries on the next page of a walk. */
  List<Glimpse> nextLive(Pages pages) {
    List<RedisKey> page =
        pages.next(
            failure -> {
              throw failure;
            });
    return glimpse(page).stream().filter(glimpse -> glimpse.state() == State.LIVE).toList();
  }

  /** Joins the listeners. A feed retries in silence, so what it needs is tried here first. */
  ChangeFeed follow(boolean expiries, Consumer<Change> receiver) {
    Partition first = store().partitions().get(0);
    store().write(List.of(new Ping(first))).get(0).orThrow();
    try (Subscription trial = store().channels().changes(first, change -> {})) {
      if (!trial.awaitActive(session.host().settings().connection().timeout())) {
        throw new Failure(
            Exit.REDIS, "Redis did not confirm a subscription to the cache's channel.");
      }
    }
    return new ChangeFeed(session.host().scheduler(), store(), expiries, receiver);
  }

  @Override
  public void close() {
    engines.values().forEach(CacheEngine::close);
  }
}
