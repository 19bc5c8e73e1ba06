package dev.keystamp.contract;

import static dev.keystamp.contract.User.BY_EMAIL;
import static dev.keystamp.contract.User.BY_TAG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.Versioned;
import dev.keystamp.testkit.Await;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.management.CacheStatisticsMXBean;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** Every operation, on every prior state of its entry, in every kind of cache. */
class OperationsTest extends Contract {
  private static final long KEY = Call.KEY;

  // Lives, in minutes.
  private static final long ETERNAL = -1;
  private static final long KEEP = -2;
  private static final long PRIOR = 10;
  private static final long SAFETY = 60;

  private enum Prior {
    ABSENT,
    PRESENT,
    EXPIRED,
    CLEARED,
    UNDECODABLE,
    OTHER_SCHEMA,
    REMEMBERED_ABSENCE,
    BEING_LOADED
  }

  private enum Kind {
    PLAIN(ETERNAL, ETERNAL, KEEP),
    CREATED_POLICY(20, KEEP, KEEP),
    ACCESSED_POLICY(20, KEEP, 20),
    TTL_SETTING(20, 20, KEEP),
    CUSTOM_POLICY(20, 30, 40),
    READ_THROUGH(ETERNAL, ETERNAL, KEEP),
    WRITE_THROUGH(ETERNAL, ETERNAL, KEEP),
    LISTENERS(ETERNAL, ETERNAL, KEEP),
    INDEXES(ETERNAL, ETERNAL, KEEP),
    NEAR(ETERNAL, ETERNAL, KEEP),
    EVERYTHING(20, 30, 40);

    final long creation;
    final long update;
    final long access;

    Kind(long creation, long update, long access) {
      this.creation = creation;
      this.update = update;
      this.access = access;
    }

    boolean has(Kind feature) {
      return this == feature || this == EVERYTHING;
    }
  }

  /** All that a call leaves behind. The counts are hits, misses, puts and removals. */
  private record Seen(
      Object result, User after, Long life, List<String> calls, List<Long> counts) {}

  private final Backend backend = new Backend();
  private Kind kind;
  private KeystampCache<Long, User> cache;
  private KeystampCache<Long, User> peer;
  private KeystampCache<Long, User> otherDeploy;
  private CacheStatisticsMXBean statistics;
  private String key;

  @Test
  void theTableHasEveryOperation() {
    assertThat(Calls.ALL.stream().map(call -> call.name().split(" ")[0]).distinct())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(KeystampCache.class.getMethods())
                .filter(method -> !method.isDefault())
                .map(method -> method.getName())
                .filter(name -> !name.matches(".*(Listener|Configuration|Manager|Name|[cC]lose.?)"))
                .filter(name -> !name.matches("unwrap|async|changing.*"))
                .collect(Collectors.toSet()));
  }

  @Test
  void everyOperationOnEveryState() {
    // A cluster adds only partitions, and these kinds meet all that depends on them.
    Set<Kind> kinds =
        redis == Topology.SERVER
            ? EnumSet.allOf(Kind.class)
            : EnumSet.of(Kind.PLAIN, Kind.INDEXES, Kind.EVERYTHING);
    SoftAssertions softly = new SoftAssertions();
    for (Kind chosen : kinds) {
      openCaches(chosen, "load.wait=1ms");
      for (Prior prior : Prior.values()) {
        for (Call call : calls()) {
          check(call, prior, softly, call.name() + " on " + prior + " in " + kind);
        }
      }
      disconnect();
      connect();
    }
    softly.assertAll();
  }

  @Test
  void onlyOperationsThatDependOnTheEntryWaitForAProcessor() {
    openCaches(Kind.INDEXES, "load.wait=1ms", "lease.wait=1ms");
    for (Call call : calls()) {
      long version = peer.putVersioned(KEY, OLD);
      User processed = User.of(KEY, 9);
      Gate gate = new Gate();
      Future<?> processor = gate.hold(() -> peer.invoke(KEY, setting(() -> gate.pass(processed))));

      Throwable failure =
          catchThrowable(() -> call.action().run(new Call.On(cache, version, backend)));
      gate.finish(processor);

      // A comparison that fails counts as done before the processor.
      if (call.is(Call.Trait.WAITS) && !call.name().endsWith("another")) {
        assertThat(failure).as(call.name()).isNotNull().hasMessageContaining("lease.wait");
      } else {
        assertThat(failure).as(call.name()).isNull();
      }
      boolean overwrites = call.is(Call.Trait.CHANGES) && !call.is(Call.Trait.WAITS);
      User written = call.present().effect() == Call.Effect.STORE ? NEW : null;
      assertThat(peer.get(KEY)).as(call.name()).isEqualTo(overwrites ? written : processed);
      peer.invalidate(KEY);
    }
  }

  private List<Call> calls() {
    return Calls.ALL.stream()
        .filter(call -> kind.has(Kind.INDEXES) || !call.is(Call.Trait.NEEDS_INDEX))
        .toList();
  }

  private KeystampConfiguration<Long, User> base(String... settings) {
    return kind.has(Kind.INDEXES) ? User.indexed(settings) : User.plain(settings);
  }

  private void openCaches(Kind chosen, String... settings) {
    kind = chosen;
    KeystampConfiguration<Long, User> own = base(settings).setStatisticsEnabled(true);
    backend.reading(own).setReadThrough(kind.has(Kind.READ_THROUGH));
    backend.writing(own).setWriteThrough(kind.has(Kind.WRITE_THROUGH));
    switch (kind) {
      case CREATED_POLICY ->
          own.setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Policy.minutes(20)));
      case ACCESSED_POLICY ->
          own.setExpiryPolicyFactory(AccessedExpiryPolicy.factoryOf(Policy.minutes(20)));
      case TTL_SETTING -> own.setTtl(Duration.ofMinutes(20));
      case CUSTOM_POLICY, EVERYTHING -> Policy.custom(own);
      default -> {}
    }
    own.setNearMaxEntries(kind.has(Kind.NEAR) ? 100 : 0);
    cache = open(kind.has(Kind.LISTENERS) ? backend.listening(own) : own);
    statistics = Clients.statisticsOf(cache);
    peer = open(base());
    otherDeploy = open(base("schema=other"));
    peer.put(KEY, OLD);
    key = keyOf(KEY);
  }

  private void check(Call call, Prior prior, SoftAssertions softly, String what) {
    Gate gate = new Gate();
    long version = arrange(prior);
    Future<User> load =
        prior == Prior.BEING_LOADED
            ? gate.hold(() -> peer.getOrLoad(KEY, id -> gate.pass(OLD)))
            : null;
    backend.calls.clear();
    statistics.clear();

    Object result = call.action().run(new Call.On(cache, version, backend));

    cache.containsKey(KEY); // A fill may still be on its way.
    Seen expected = expect(call, prior);
    Seen seen = observe(result);
    softly.assertThat(seen).as(what).isEqualTo(expected);
    Versioned<User> own = cache.getVersioned(KEY);
    softly.assertThat(own == null ? null : own.value()).as(what).isEqualTo(seen.after);
    if (own != null && !own.value().equals(OLD)) {
      softly.assertThat(own.version()).as("version after " + what).isGreaterThan(version);
    }
    if (kind.has(Kind.INDEXES)) {
      softly.assertThat(peer.getBy(BY_EMAIL, OLD.email())).as(what).isEqualTo(seen.after);
      softly.assertThat(peer.getAllBy(BY_TAG, "core").get(KEY)).as(what).isEqualTo(seen.after);
    }
    // With a writer, a refused condition leaves the source as it is.
    boolean refused =
        kind.has(Kind.WRITE_THROUGH) && ruleFor(call, prior).effect() == Call.Effect.NONE;
    boolean changes = (call.is(Call.Trait.CHANGES) && !refused) || seen.after != null;
    if (load != null) {
      gate.finish(load);
      if (changes || !call.is(Call.Trait.WAITS)) {
        softly.assertThat(peer.get(KEY)).as("load " + what).isEqualTo(changes ? seen.after : OLD);
      }
    } else if (prior == Prior.OTHER_SCHEMA) {
      softly.assertThat(otherDeploy.get(KEY)).as("other " + what).isEqualTo(changes ? null : OLD);
    }
  }

  /** Returns the version of the entry that there is, or was. */
  private long arrange(Prior prior) {
    peer.invalidate(KEY);
    (prior == Prior.OTHER_SCHEMA ? otherDeploy : peer).put(KEY, OLD, Duration.ofMinutes(PRIOR));
    byte[] stored = redis.bytes(key);
    switch (prior) {
      case PRESENT -> {
        if (kind == Kind.NEAR) {
          cache.get(KEY);
        }
      }
      case EXPIRED -> {
        peer.put(KEY, OLD, Duration.ofMillis(1));
        Await.until("expiry", () -> redis.bytes(key) == null);
      }
      case CLEARED -> {
        peer.clear();
        Await.until("the sweep", () -> redis.bytes(key) == null);
        redis.write(key, stored);
      }
      case UNDECODABLE -> redis.write(key, Arrays.copyOf(stored, stored.length - 1));
      case OTHER_SCHEMA -> {}
      default -> peer.invalidate(KEY);
    }
    if (prior == Prior.REMEMBERED_ABSENCE) {
      peer.getOrLoad(KEY, id -> null);
    }
    return ByteBuffer.wrap(stored).getLong(10);
  }

  private Seen observe(Object result) {
    long millis = redis.millisLeft(key);
    User after = peer.get(KEY);
    Long life = after == null ? null : millis < 0 ? millis : 10 * Math.round(millis / 600_000.0);
    return new Seen(
        result,
        after,
        life,
        List.copyOf(backend.calls),
        List.of(
            statistics.getCacheHits(),
            statistics.getCacheMisses(),
            statistics.getCachePuts(),
            statistics.getCacheRemovals()));
  }

  /** An undecodable value is an entry only to calls that Redis decides from its header. */
  private boolean findsEntry(Call call, Prior prior) {
    boolean decidedHere =
        call.is(Call.Trait.WAITS)
            && (kind.has(Kind.WRITE_THROUGH)
                || (kind.has(Kind.CUSTOM_POLICY) && call.name().startsWith("replace")));
    return prior == Prior.PRESENT
        || (prior == Prior.UNDECODABLE && !call.is(Call.Trait.DECODES) && !decidedHere);
  }

  private Call.Rule ruleFor(Call call, Prior prior) {
    Call.Rule rule = findsEntry(call, prior) ? call.present() : call.absent();
    if (prior == Prior.REMEMBERED_ABSENCE && call.is(Call.Trait.HEEDS_ABSENCE)) {
      return new Call.Rule(null, Call.Effect.NONE);
    }
    if (rule.effect() != Call.Effect.READ_THROUGH) {
      return rule;
    }
    return kind.has(Kind.READ_THROUGH)
        ? new Call.Rule(Call.LOADED, Call.Effect.LOAD)
        : new Call.Rule(null, Call.Effect.NONE);
  }

  private Seen expect(Call call, Prior prior) {
    boolean found = findsEntry(call, prior);
    Call.Rule rule = ruleFor(call, prior);
    Call.Effect effect = rule.effect();
    User before = prior == Prior.PRESENT ? OLD : null;
    User after =
        switch (effect) {
          case STORE -> NEW;
          case LOAD -> Call.LOADED;
          case REMOVE, CLEAR -> null;
          default -> before;
        };

    List<String> calls = new ArrayList<>();
    boolean writes = kind.has(Kind.WRITE_THROUGH) && call.is(Call.Trait.CALLS_WRITER);
    if (effect == Call.Effect.LOAD) {
      calls.add("load");
    } else if (writes && (effect == Call.Effect.STORE || effect == Call.Effect.REMOVE)) {
      calls.add(effect == Call.Effect.STORE ? "write " + NEW.revision() : "delete");
    }
    boolean removes = effect == Call.Effect.REMOVE && found;
    // The events of loadAll come on its own thread.
    if (kind.has(Kind.LISTENERS) && !call.name().startsWith("loadAll")) {
      if (removes) {
        calls.add(Backend.describe("REMOVED", before, before));
      } else if (effect == Call.Effect.STORE || effect == Call.Effect.LOAD) {
        boolean loadsOver =
            prior == Prior.UNDECODABLE && effect == Call.Effect.LOAD && !call.is(Call.Trait.WAITS);
        calls.add(Backend.describe(found || loadsOver ? "UPDATED" : "CREATED", after, before));
      }
    }
    boolean counted = call.is(Call.Trait.COUNTED);
    List<Long> counts =
        Stream.of(
                found && (counted || call.is(Call.Trait.COUNTS_HITS)),
                !found && counted,
                effect == Call.Effect.STORE,
                removes)
            .map(happened -> happened ? 1L : 0L)
            .toList();
    return new Seen(
        rule.result(), after, after == null ? null : lifeAfter(call, effect, prior), calls, counts);
  }

  private long lifeAfter(Call call, Call.Effect effect, Prior prior) {
    if (effect == Call.Effect.NONE || effect == Call.Effect.ACCESS) {
      return effect == Call.Effect.NONE || kind.access == KEEP ? PRIOR : kind.access;
    }
    if (call.is(Call.Trait.OWN_LIFE)) {
      return Call.OWN_LIFE.toMinutes();
    }
    // Redis decides these two, so it cannot ask a custom policy, nor decode the old value.
    boolean updates =
        switch (call.name()) {
          case "putIfNewer" -> findsEntry(call, prior) && !kind.has(Kind.CUSTOM_POLICY);
          case "getAndPut" ->
              prior == Prior.PRESENT
                  || (prior == Prior.UNDECODABLE && !kind.has(Kind.CUSTOM_POLICY));
          default -> findsEntry(call, prior);
        };
    long life = updates ? kind.update : kind.creation;
    if (life == ETERNAL && effect == Call.Effect.LOAD) {
      return SAFETY;
    }
    return life == KEEP ? PRIOR : life;
  }
}
