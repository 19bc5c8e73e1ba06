package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inBackground;
import static dev.keystamp.contract.Threads.inParallel;
import static dev.keystamp.contract.Threads.resultOf;
import static dev.keystamp.contract.Threads.sleep;
import static dev.keystamp.contract.User.BY_EMAIL;
import static dev.keystamp.contract.User.BY_TEAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.integration.CompletionListenerFuture;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loads: one among all clients, and never stored over a later change. */
class CacheAsideTest extends Contract {
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();

  /** Each way to load key 7, with a source that gives its row. */
  enum Load {
    BY_KEY,
    IN_BULK,
    BY_INDEX,
    READ_THROUGH,
    READ_ALL_THROUGH,
    IN_A_PROCESSOR,
    LOAD_ALL;

    Object run(KeystampCache<Long, User> cache, Backend source) {
      CompletionListenerFuture done = new CompletionListenerFuture();
      return switch (this) {
        case BY_KEY -> cache.getOrLoad(7L, source::load);
        case IN_BULK -> cache.getAllOrLoad(List.of(7L), source::loadAll).get(7L);
        case BY_INDEX -> cache.getOrLoadBy(BY_EMAIL, OLD.email(), e -> source.load(7L), User::id);
        case READ_THROUGH -> cache.get(7L);
        case READ_ALL_THROUGH -> cache.getAll(Set.of(7L)).get(7L);
        case IN_A_PROCESSOR -> cache.invoke(7L, (it, none) -> it.getValue());
        case LOAD_ALL -> {
          cache.loadAll(Set.of(7L), true, done);
          resultOf(done);
          yield OLD;
        }
      };
    }
  }

  private final AtomicInteger loads = new AtomicInteger();

  private <T> T counted(T row) {
    loads.incrementAndGet();
    return row;
  }

  private static User down(Long id) {
    throw new IllegalStateException("The database is down");
  }

  private Map<String, Consumer<KeystampCache<Long, User>>> changes() {
    Map<String, Consumer<KeystampCache<Long, User>>> changes = new LinkedHashMap<>();
    changes.put("remove", cache -> cache.remove(7L));
    changes.put("invalidate", cache -> cache.invalidate(7L));
    changes.put("clear", Cache::clear);
    changes.put("removeAll", Cache::removeAll);
    changes.put("removeAllBy team", cache -> cache.removeAllBy(BY_TEAM, "core"));
    changes.put("removeAllBy email", cache -> cache.removeAllBy(BY_EMAIL, OLD.email()));
    changes.put("put", cache -> cache.put(7L, NEW));
    changes.put("destroyCache", cache -> clients.manager().destroyCache(Clients.CACHE));
    return changes;
  }

  @ParameterizedTest
  @EnumSource
  void aLoadThatAChangeHasOvertakenIsNotStored(Load load) {
    AtomicReference<Gate> gate = new AtomicReference<>();
    Backend source =
        new Backend() {
          @Override
          public User load(Long id) {
            return gate.get().pass(OLD);
          }
        };
    KeystampCache<Long, User> reader = open(source.reading(User.indexed()));
    KeystampCache<Long, User> writer = open(User.indexed());
    SoftAssertions softly = new SoftAssertions();
    for (String loss : List.of("nothing", "#", "#journal", ":7", "")) {
      changes()
          .forEach(
              (name, change) -> {
                gate.set(new Gate());
                Future<Object> slow = gate.get().hold(() -> load.run(reader, source));
                change.accept(writer);
                redis.keys().stream().filter(key -> key.endsWith(loss)).forEach(redis::evict);

                assertThat(gate.get().finish(slow)).isEqualTo(OLD);
                softly.assertThat(writer.get(7L)).as("%s, losing %s", name, loss).isNotEqualTo(OLD);
                writer.invalidate(7L);
              });
    }
    softly.assertAll();

    load.run(reader, source);
    assertThat(writer.get(7L)).as("a load that nothing overtook").isEqualTo(OLD);
  }

  @Test
  void aCallerThatArrivesAfterAChangeDoesNotJoinAnEarlierLoad() {
    KeystampCache<Long, User> cache = open(User.indexed("load.wait=10m"));
    changes()
        .forEach(
            (name, change) -> {
              Gate gate = new Gate();
              Future<User> slow = gate.hold(() -> cache.getOrLoad(7L, id -> gate.pass(OLD)));
              change.accept(cache);

              long asked = redis.callsOf("evalsha");
              Future<User> late = inBackground(() -> cache.getOrLoad(7L, id -> NEW));
              if (name.startsWith("removeAllBy")) {
                // Only its result shows that the earlier load is void, so the caller waits for
                // that.
                Await.until(
                    "the caller to ask for the lease", () -> redis.callsOf("evalsha") > asked);
                gate.open();
              }
              assertThat(resultOf(late)).as(name).isEqualTo(NEW);
              gate.finish(slow);
              assertThat(cache.get(7L)).as(name).isEqualTo(NEW);
              cache.invalidate(7L);
            });
  }

  @Test
  void aLoadByEmailIsNotStoredAfterAProcessorWhoseLeaseRedisLost() {
    KeystampCache<Long, User> reader = open(User.indexed());
    KeystampCache<Long, User> writer = open(User.indexed());
    Gate gate = new Gate();
    Future<User> slow =
        gate.hold(() -> reader.getOrLoadBy(BY_EMAIL, OLD.email(), e -> gate.pass(OLD), User::id));

    writer.invoke(
        7L,
        setting(
            () -> {
              redis.evict(keyOf(7));
              return NEW;
            }));
    gate.finish(slow);

    assertThat(writer.get(7L)).isNotEqualTo(OLD);
  }

  @ParameterizedTest
  @ValueSource(strings = {"eviction", "invalidate", "clear"})
  void nothingThatWasLoadedWhileAProcessorRanOutlivesItsChange(String lossOfTheLease) {
    KeystampCache<Long, User> writer = open(User.plain());
    KeystampCache<Long, User> reader = open(User.plain());
    for (User row : Arrays.asList(OLD, null)) {
      for (boolean loadEndsFirst : List.of(true, false)) {
        Gate processor = new Gate();
        Gate loader = new Gate();
        Future<?> change =
            processor.hold(() -> writer.invoke(7L, setting(() -> processor.pass(NEW))));
        switch (lossOfTheLease) {
          case "eviction" -> redis.evict(keyOf(7));
          case "invalidate" -> reader.invalidate(7L);
          default -> reader.clear();
        }
        Future<User> load = loader.hold(() -> reader.getOrLoad(7L, id -> loader.pass(row)));
        if (loadEndsFirst) {
          loader.finish(load);
        }

        processor.finish(change);

        loader.finish(load);
        assertThat(reader.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
        reader.invalidate(7L);
      }
    }
  }

  @Test
  void aLoadByEmailSurvivesChangesToOtherKeysButNotItsOwnAmongMany() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.getOrLoadBy(
        BY_EMAIL,
        OLD.email(),
        email -> {
          cache.put(8L, User.of(8, 1));
          return OLD;
        },
        User::id);
    assertThat(cache.get(7L)).isEqualTo(OLD);

    cache.invalidate(7L);
    cache.getOrLoadBy(
        BY_EMAIL,
        OLD.email(),
        email -> {
          cache.invalidateAll(User.many(5000).keySet());
          return OLD;
        },
        User::id);
    assertThat(cache.get(7L)).isNull();
  }

  @ParameterizedTest
  @EnumSource(names = {"BY_KEY", "IN_BULK", "BY_INDEX", "READ_THROUGH"})
  void waitersShareOneLoadAndGetTheirOwnCopies(Load load) {
    Gate gate = new Gate();
    Backend source =
        new Backend() {
          @Override
          public User load(Long id) {
            return gate.pass(counted(OLD));
          }
        };
    List<KeystampCache<Long, User>> caches =
        Stream.generate(() -> open(source.reading(User.indexed("load.wait=10m", "statistics=on"))))
            .limit(2)
            .toList();
    Future<List<Object>> all =
        gate.hold(() -> inParallel(8, i -> load.run(caches.get(i % 2), source)));
    Await.until("the waiters", () -> caches.stream().allMatch(cache -> misses(cache) == 4));

    List<Object> results = gate.finish(all);

    assertThat(results).containsOnly(OLD);
    assertThat(results.stream().map(System::identityHashCode)).doesNotHaveDuplicates();
    assertThat(loads).hasValue(1);
  }

  private static long misses(Cache<?, ?> cache) {
    return Clients.statisticsOf(cache).getCacheMisses();
  }

  private void awaitAWaiter() {
    Await.until(
        "a waiter",
        () -> redis.onEach(r -> r.pubsubChannels("*#wake")).stream().anyMatch(c -> !c.isEmpty()));
  }

  @Test
  void theEndOfAnAwaitedLoadIsPublished() {
    KeystampCache<Long, User> first = open(User.plain());
    KeystampCache<Long, User> second = open(User.plain("load.wait=10m"));
    Gate gate = new Gate();
    Future<User> load = gate.hold(() -> first.getOrLoad(7L, id -> gate.pass(OLD)));
    Future<User> waiter = inBackground(() -> second.getOrLoad(7L, Contract::noLoad));
    awaitAWaiter();
    long published = redis.callsOf("publish");

    gate.finish(load);
    assertThat(first.get(7L)).isEqualTo(OLD);
    assertThat(redis.callsOf("publish")).isEqualTo(published + 1);
    assertThat(resultOf(waiter)).isEqualTo(OLD);
  }

  @Test
  void aWaiterLoadsForItselfAfterItsBound() {
    KeystampCache<Long, User> first = open(User.plain());
    KeystampCache<Long, User> second = open(User.plain("load.wait=50ms"));
    Gate gate = new Gate();
    Future<User> stuck = gate.hold(() -> first.getOrLoad(7L, id -> gate.pass(OLD)));

    assertThat(second.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
    assertThat(second.get(7L)).isEqualTo(NEW);

    gate.finish(stuck);
    assertThat(first.get(7L)).isEqualTo(NEW);
  }

  @Test
  void aFailedLoaderFreesTheLeaseAndOnlyItsCallerSeesTheFailure() {
    KeystampCache<Long, User> first = open(User.plain("lease.time=10m"));
    KeystampCache<Long, User> second = open(User.plain("load.wait=10m"));
    Gate gate = new Gate();
    Future<User> failing = gate.hold(() -> first.getOrLoad(7L, id -> down(gate.pass(id))));
    Future<User> waiter = inBackground(() -> second.getOrLoad(7L, id -> NEW));
    awaitAWaiter();

    assertThatThrownBy(() -> gate.finish(failing)).hasMessage("The database is down");
    assertThat(resultOf(waiter)).isEqualTo(NEW);
  }

  @Test
  void aLoaderMayAskForItsOwnKey() {
    KeystampCache<Long, User> cache = open(User.plain("load.wait=10m"));
    assertThat(
            resultOf(inBackground(() -> cache.getOrLoad(7L, id -> cache.getOrLoad(id, i -> OLD)))))
        .isEqualTo(OLD);
  }

  @Test
  void aBulkLoadCallsItsLoaderOnceForAllMisses() {
    KeystampCache<Long, User> cache = open(User.plain());
    Map<Long, User> rows = User.many(1500);
    cache.put(7L, OLD);
    List<Long> asked = LongStream.range(0, 1501).boxed().toList();
    List<Set<Long>> calls = new ArrayList<>();
    Function<Set<Long>, Map<Long, User>> loader =
        ids -> {
          calls.add(Set.copyOf(ids));
          return rows;
        };

    assertThat(cache.getAllOrLoad(asked, loader)).isEqualTo(rows);
    assertThat(cache.getAllOrLoad(asked, loader)).isEqualTo(rows);

    assertThat(calls).hasSize(1);
    assertThat(calls.get(0)).hasSize(1500).contains(1500L).doesNotContain(7L);
  }

  @Test
  void aValuePastItsFreshnessIsServedWhileOneRefreshRuns() {
    KeystampCache<Long, User> first = open(User.plain("fresh-for=20ms"));
    KeystampCache<Long, User> second = open(User.plain("fresh-for=20ms"));
    first.put(7L, OLD);
    sleep(60);
    Gate gate = new Gate();

    for (int i = 0; i < 20; i++) {
      assertThat((i % 2 == 0 ? first : second).getOrLoad(7L, id -> gate.pass(counted(NEW))))
          .isEqualTo(OLD);
    }
    gate.awaitArrival();
    gate.open();

    Await.until("the refresh", () -> NEW.equals(first.get(7L)));
    assertThat(loads).hasValue(1);
  }

  @Test
  void aFreshValueStartsNoRefresh() {
    KeystampCache<Long, User> cache = open(User.plain("fresh-for=10m"));
    cache.put(7L, OLD);
    assertThat(cache.getOrLoad(7L, id -> counted(NEW))).isEqualTo(OLD);
    cache.close();
    assertThat(loads).hasValue(0);
  }

  @Test
  void anInvalidationEndsStaleServingAndVoidsTheRefresh() {
    KeystampCache<Long, User> cache = open(User.plain("fresh-for=1ms"));
    KeystampCache<Long, User> other = open(User.plain());
    cache.put(7L, OLD);
    sleep(30);
    Gate gate = new Gate();
    cache.getOrLoad(7L, id -> gate.pass(OLD));
    gate.awaitArrival();

    other.invalidate(7L);

    assertThatThrownBy(() -> cache.getOrLoad(7L, CacheAsideTest::down))
        .hasMessageContaining("down");
    gate.open();
    cache.close();
    assertThat(other.get(7L)).isNull();
  }

  @Test
  void anExpiredValueCoversAFailedLoadButIsOtherwiseGone() {
    KeystampCache<Long, User> cache = open(User.indexed("stale-if-error=10m"));
    cache.put(7L, OLD, Duration.ofMillis(1));
    Await.until("expiry", () -> !cache.containsKey(7L));

    assertThat(cache.getOrLoad(7L, CacheAsideTest::down)).isEqualTo(OLD);
    assertThat(cache.get(7L)).isNull();
    assertThat(cache.getBy(BY_EMAIL, OLD.email())).isNull();
    assertThat(keysOf(cache)).isEmpty();
    assertThat(cache.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
  }

  @Test
  void anExpiredValueCoversNothingAfterAChangeOrPastItsWindow() {
    KeystampCache<Long, User> cache = open(User.indexed("stale-if-error=10m"));
    Map<String, Consumer<KeystampCache<Long, User>>> removals = changes();
    removals.remove("put");
    removals.forEach(
        (name, removal) -> {
          for (boolean duringTheLoad : List.of(false, true)) {
            cache.put(7L, OLD, Duration.ofMillis(1));
            Await.until("expiry", () -> !cache.containsKey(7L));
            if (!duringTheLoad) {
              removal.accept(cache);
            }
            Function<Long, User> loader =
                id -> {
                  if (duringTheLoad) {
                    removal.accept(cache);
                  }
                  return down(id);
                };
            assertThatThrownBy(() -> cache.getOrLoad(7L, loader), name)
                .hasMessageContaining("down");
          }
        });

    KeystampCache<Long, User> brief = open(User.indexed("stale-if-error=20ms"));
    brief.put(7L, OLD, Duration.ofMillis(1));
    sleep(40);
    assertThatThrownBy(() -> brief.getOrLoad(7L, CacheAsideTest::down))
        .hasMessageContaining("down");
  }

  @Test
  void anAbsentRowIsRememberedForItsOwnShortTime() {
    KeystampCache<Long, User> cache = open(User.plain("ttl=1h", "load.absent-ttl=1m"));
    assertThat(cache.getOrLoad(7L, id -> null)).isNull();

    assertThat(cache.getOrLoad(7L, Contract::noLoad)).isNull();
    assertThat(redis.millisLeft(keyOf(7))).isBetween(1L, MINUTE);

    KeystampCache<Long, User> forgetful = open(User.plain("load.absent-ttl=0"));
    assertThat(forgetful.getOrLoad(8L, id -> null)).isNull();
    assertThat(forgetful.getOrLoad(8L, id -> NEW)).isEqualTo(NEW);
  }

  @Test
  void theSafetyLifeCanBeSetOrTurnedOff() {
    open(User.plain("load.ttl=2h")).getOrLoad(7L, id -> OLD);
    open(User.plain("load.ttl=none")).getOrLoad(8L, id -> OLD);
    assertThat(keysOf(open(User.plain()))).containsExactlyInAnyOrder(7L, 8L);

    assertThat(redis.millisLeft(keyOf(7))).isBetween(2 * HOUR - MINUTE, 2 * HOUR);
    assertThat(redis.millisLeft(keyOf(8))).isEqualTo(-1);
  }

  @Test
  void jitterOnlyShortensLivesAndSpreadsThem() {
    open(User.plain("ttl=100h", "ttl-jitter=20%")).putAll(User.many(200));

    assertThat(redis.dataKeys().stream().map(key -> redis.millisLeft(key) / HOUR).distinct())
        .hasSizeGreaterThan(10)
        .allMatch(hours -> hours >= 79 && hours <= 100);
  }

  @Test
  void aSecondInvalidationRemovesWhatABarePutBroughtBack() {
    KeystampCache<Long, User> cache = open(User.plain("invalidate-again-after=100ms"));
    // A put that comes after the second invalidation rightly stays, so that round is repeated.
    Await.until(
        "a put within the delay",
        () -> {
          long began = System.nanoTime();
          cache.invalidateAll(List.of(7L, 8L));
          cache.putAll(Map.of(7L, OLD, 8L, OLD));
          return System.nanoTime() - began < Duration.ofMillis(100).toNanos();
        });
    Await.until("the second invalidation", () -> cache.getAll(Set.of(7L, 8L)).isEmpty());
  }

  @Test
  void closingSendsASecondInvalidationThatIsStillDue() {
    KeystampCache<Long, User> cache = open(User.plain("invalidate-again-after=1h"));
    cache.invalidate(7L);
    cache.put(7L, OLD);
    assertThat(cache.get(7L)).isEqualTo(OLD);

    cache.close();

    assertThat(open(User.plain()).get(7L)).isNull();
  }
}
