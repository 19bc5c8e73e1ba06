package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inBackground;
import static dev.keystamp.contract.Threads.resultOf;
import static dev.keystamp.contract.Threads.sleep;
import static dev.keystamp.contract.User.BY_EMAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.expiry.ExpiryPolicy;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each operation does while Redis is away, and what is read once it is back. */
class OutagesTest {
  private static final User OLD = Contract.OLD;
  private static final User NEW = Contract.NEW;
  private static final String TIMEOUT = "timeout=1s";

  /** Calls that may not have been meant to replace the written entry which they would have met. */
  private static final Pattern SPARING =
      Pattern.compile("invoke|putIfAbsent|.*IfVersion|.* (the same|another)");

  private final RedisServer server = RedisServer.start();
  private final FaultProxy network = FaultProxy.start(server);
  private final Clients direct = new Clients(server.url());
  private final Clients distant = new Clients(network.url());

  @AfterEach
  void stop() {
    network.heal();
    distant.close();
    direct.close();
    network.close();
    server.close();
  }

  /** Waits for the client's connection through a cache that owes nothing. */
  private static void awaitContact(KeystampCacheManager manager) {
    Cache<Long, User> probe = manager.getOrCreateCache("probe", User.plain("on-outage=throw"));
    Await.until("Redis", () -> catchThrowable(() -> probe.get(1L)) == null);
  }

  private KeystampCache<Long, User> connected(KeystampConfiguration<Long, User> configuration) {
    KeystampCacheManager manager = distant.manager(TIMEOUT);
    awaitContact(manager);
    return manager.createCache(Clients.CACHE, configuration);
  }

  @ParameterizedTest
  @CsvSource({"miss,true", "continue,true", "throw,true", "miss,false", "continue,false"})
  void everyOperationInEveryMode(String mode, boolean startedWithRedis) {
    KeystampCacheManager peers = direct.manager();
    KeystampCacheManager manager = distant.manager(TIMEOUT);
    Map<Call, Call.On> calls = new LinkedHashMap<>();
    if (startedWithRedis) {
      awaitContact(manager);
    }
    for (Call call : Calls.ALL) {
      long version = peers.createCache(call.name(), User.indexed()).putVersioned(7L, OLD);
      Backend source = new Backend();
      KeystampCache<Long, User> cache =
          manager.createCache(
              call.name(), source.reading(User.indexed("on-outage=" + mode)).setReadThrough(false));
      if (startedWithRedis) {
        cache.containsKey(7L);
      }
      calls.put(call, new Call.On(cache, version, source));
    }
    network.cut();

    SoftAssertions softly = new SoftAssertions();
    calls.forEach(
        (call, on) ->
            softly.assertThat(attempt(call, on)).as(call.name()).isEqualTo(expected(call, mode)));

    network.heal();
    awaitContact(manager);
    calls.forEach(
        (call, on) -> {
          boolean owes = isWrite(call) && !SPARING.matcher(call.name()).lookingAt();
          softly
              .assertThat(on.cache().get(7L))
              .as("after " + call.name())
              .isEqualTo(owes ? null : OLD);
        });
    softly.assertAll();
  }

  private static Object attempt(Call call, Call.On on) {
    try {
      return call.action().run(on);
    } catch (CacheException e) {
      return CacheException.class;
    }
  }

  private static boolean isWrite(Call call) {
    return call.is(Call.Trait.CHANGES) || call.is(Call.Trait.WAITS);
  }

  private static Object expected(Call call, String mode) {
    boolean blind = !call.is(Call.Trait.WAITS) && !call.name().endsWith("IfNewer");
    if (mode.equals("throw") || (isWrite(call) && !(blind && mode.equals("continue")))) {
      return CacheException.class;
    }
    return call.name().equals("putVersioned") ? false : call.absent().result();
  }

  @Test
  void withNoServerTheErrorNamesTheAddressAndTheCacheWorksOnceThereIsOne() {
    server.kill();
    KeystampCache<Long, User> cache = direct.open(User.plain(), TIMEOUT);

    assertThat(cache.getOrLoad(7L, id -> OLD)).isEqualTo(OLD);
    assertThatThrownBy(() -> cache.put(7L, OLD))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll(server.address(), "KEYSTAMP_URL");

    server.restart();
    Await.until("Redis", () -> catchThrowable(() -> cache.put(7L, NEW)) == null);
    assertThat(cache.get(7L)).isEqualTo(NEW);
  }

  @Test
  void aRemovalThatFailedOnAFrozenRedisReachesOtherClientsUnasked() {
    KeystampCache<Long, User> peer = direct.open(User.plain());
    KeystampCache<Long, User> cache = connected(User.plain());
    peer.putAll(Map.of(7L, OLD, 8L, OLD));
    server.freeze();
    try {
      assertThat(cache.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
      assertThatThrownBy(() -> cache.remove(7L)).isInstanceOf(CacheException.class);
    } finally {
      server.thaw();
    }

    Await.until("the invalidation", () -> peer.get(7L) == null);
    assertThat(cache.get(8L)).isEqualTo(OLD);
  }

  @Test
  void aWriteThatFailedBetweenItsReadAndItsCommitIsRemembered() {
    KeystampCache<Long, User> peer = direct.open(User.plain());
    ExpiryPolicy cutsTheNetwork =
        new ExpiryPolicy() {
          @Override
          public javax.cache.expiry.Duration getExpiryForCreation() {
            return null;
          }

          @Override
          public javax.cache.expiry.Duration getExpiryForAccess() {
            return null;
          }

          @Override
          public javax.cache.expiry.Duration getExpiryForUpdate() {
            network.cut();
            return null;
          }
        };
    KeystampCache<Long, User> cache =
        connected(
            User.plain("on-outage=continue", "lease.time=50ms")
                .setExpiryPolicyFactory(() -> cutsTheNetwork));
    peer.put(7L, OLD);

    cache.put(7L, NEW);
    peer.invoke(7L, (it, none) -> it.exists());

    network.heal();
    awaitContact(cache.getCacheManager().unwrap(KeystampCacheManager.class));
    assertThat(cache.get(7L)).isNotEqualTo(OLD);
  }

  @Test
  void aLockedCommitThatFailedIsRememberedThoughItsLeaseHasGone() {
    KeystampCache<Long, User> peer = direct.open(User.plain());
    Backend cutsTheNetwork =
        new Backend() {
          @Override
          public void write(Cache.Entry<? extends Long, ? extends User> row) {
            network.cut();
          }
        };
    KeystampCache<Long, User> cache =
        connected(cutsTheNetwork.writing(User.plain("lease.time=50ms")));
    peer.put(7L, OLD);

    assertThatThrownBy(() -> cache.put(7L, NEW)).isInstanceOf(CacheException.class);
    peer.invoke(7L, (it, none) -> it.exists());

    network.heal();
    awaitContact(cache.getCacheManager().unwrap(KeystampCacheManager.class));
    assertThat(cache.get(7L)).isNull();
  }

  @Test
  void aFirstWriteThatArrivesAfterItsTimeOutDoesNotUndoALaterOne() {
    KeystampCache<Long, User> peer = direct.open(User.plain());
    peer.put(7L, OLD);
    KeystampCache<Long, User> cache = connected(User.plain());
    Await.until(
        "a connection that is open and free", () -> network.roundTrips(() -> cache.get(7L)) == 1);
    network.stall();
    assertThatThrownBy(() -> cache.put(7L, OLD)).isInstanceOf(CacheException.class);
    distant.close();
    peer.put(7L, NEW);

    network.heal();

    Await.until("the delivery", () -> network.openConnections() == 0);
    assertThat(peer.get(7L)).isEqualTo(NEW);
  }

  @Test
  void aProcessorWhoseReplyWasLostCountsOnce() {
    KeystampCache<Long, User> peer = direct.open(User.plain());
    KeystampCache<Long, User> cache = connected(User.plain());
    peer.put(7L, OLD);

    assertThatThrownBy(() -> AtomicityTest.increment(cache, network::dropReplies))
        .isInstanceOf(CacheException.class);
    AtomicityTest.increment(peer, () -> {});

    network.heal();
    awaitContact(cache.getCacheManager().unwrap(KeystampCacheManager.class));
    assertThat(cache.get(7L).revision()).isEqualTo(3);
  }

  /** A failed write leaves an invalidation, and nothing else may make a gap. */
  @Test
  void anEmailThatFlipsOverABadConnectionIsNeverWrongAndLeavesNoGap() {
    KeystampCache<Long, User> reader = direct.open(User.indexed());
    KeystampCache<Long, User> writer = connected(User.indexed());
    List<String> emails = List.of("left", "right");
    AtomicInteger failures = new AtomicInteger();
    AtomicInteger repaired = new AtomicInteger();
    AtomicInteger flips = new AtomicInteger();
    reader.put(7L, new User(7, "left", "core", 0));
    Future<Integer> flipping =
        inBackground(
            () -> {
              while (flips.get() < 1000) {
                User next = new User(7, emails.get(flips.get() % 2), "core", flips.get());
                if (catchThrowable(() -> writer.put(7L, next)) == null) {
                  repaired.set(failures.get());
                  flips.incrementAndGet();
                } else {
                  failures.incrementAndGet();
                  sleep(1);
                }
              }
              return failures.get();
            });

    Random random = new Random(15);
    int cutAt = 100;
    while (!flipping.isDone()) {
      int soundAt = repaired.get();
      int flipsBefore = flips.get();
      if (reader.get(7L) == null) {
        Await.until("the put under way", () -> flips.get() > flipsBefore || flipping.isDone());
        assertThat(failures.get()).as("failed writes that explain a gap").isGreaterThan(soundAt);
      }
      for (String email : emails) {
        User found = reader.getBy(BY_EMAIL, email);
        assertThat(found == null ? email : found.email()).isEqualTo(email);
      }
      if (flips.get() >= cutAt) {
        network.disconnect();
        cutAt += 100 + random.nextInt(200);
      }
    }
    resultOf(flipping);
    assertThat(reader.getBy(BY_EMAIL, "right").revision()).isEqualTo(999);
  }
}
