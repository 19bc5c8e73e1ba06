package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** What only a second process can show: other hash codes, pauses, crashes and exits. */
class TwoJvmsTest extends Contract {
  private static ChildJvm other;

  @BeforeAll
  static void start() {
    other = ChildJvm.start(Worker.class);
  }

  @AfterAll
  static void stop() {
    other.close();
  }

  @AfterEach
  void closeTheOthersCaches() {
    assertThat(other.ask("close")).isEqualTo("closed");
  }

  private void openIn(ChildJvm jvm, String settings) {
    assertThat(jvm.ask("open " + redis.url() + " " + settings)).isEqualTo("open");
  }

  @Test
  void equalKeysAreOneEntryAndUnequalOnesAreNot() {
    openIn(other, "");
    KeystampCache<Object, String> cache = Worker.byAnyKey(clients);
    List<Object> keys = Worker.keys(false);
    keys.forEach(key -> cache.put(key, "v" + keys.indexOf(key)));
    assertThat(keysOf(cache))
        .containsExactlyInAnyOrderElementsOf(keys)
        .allMatch(key -> cache.get(key).equals("v" + keys.indexOf(key)));

    assertThat(other.ask("take-keys"))
        .isEqualTo(keys.stream().map(key -> "v" + keys.indexOf(key) + " true").toList().toString());

    assertThat(keysOf(cache)).isEmpty();
  }

  @Test
  void processorsLoseNoUpdateAndRunOnce() {
    openIn(other, "");
    KeystampCache<Long, User> cache = open(User.indexed());

    other.send("count");

    assertThat(Worker.count(cache)).isEqualTo(200);
    assertThat(other.readLine()).isEqualTo("200");
    assertThat(cache.get(7L).revision()).isEqualTo(400);
  }

  @Test
  void aProcessorThatPausesPastItsLeaseFailsVisibly() {
    openIn(other, "lease.time=200ms");
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.put(7L, OLD);
    assertThat(other.ask("increment-slowly")).isEqualTo("stopped");
    other.pause();
    try {
      AtomicityTest.increment(cache, () -> {});
      AtomicityTest.increment(cache, () -> {});
    } finally {
      other.resume();
    }

    assertThat(other.ask("go")).startsWith("failed").contains("lease of 200 ms ran out");
    assertThat(cache.get(7L).revision()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"load-slowly", "load-by-email-slowly"})
  void aPausedLoaderCannotStoreTheRowThatItRead(String load) {
    openIn(other, "");
    KeystampCache<Long, User> cache = open(User.plain());
    for (Runnable change : List.<Runnable>of(() -> cache.remove(7L), cache::clear)) {
      assertThat(other.ask(load)).isEqualTo("stopped");
      other.pause();
      try {
        change.run();
      } finally {
        other.resume();
      }

      assertThat(other.ask("go")).isEqualTo(OLD.toString());
      assertThat(cache.get(7L)).isNull();
    }
  }

  @Test
  void sixtyFourCallersShareOneLoadAndAnotherKeyDoesNotWait() {
    openIn(other, "load.wait=10m");
    KeystampCache<Long, User> cache = open(User.indexed("load.wait=10m", "statistics=on"));
    AtomicInteger loads = new AtomicInteger();
    Gate gate = new Gate();
    Function<Long, User> loader = id -> gate.pass(User.of(id, loads.incrementAndGet()));
    Future<List<User>> here = gate.hold(() -> inParallel(32, i -> cache.getOrLoad(7L, loader)));
    other.send("stampede");
    Await.until(
        "waiters in both JVMs",
        () ->
            Clients.statisticsOf(cache).getCacheMisses() == 32
                && redis.onEach(TwoJvmsTest::waitingClients).stream().anyMatch(count -> count > 0));

    assertThat(cache.getOrLoad(8L, id -> User.of(id, 1))).isEqualTo(User.of(8, 1));

    assertThat(gate.finish(here)).containsOnly(OLD);
    assertThat(other.readLine()).isEqualTo(Set.of(OLD).toString());
    assertThat(loads).hasValue(1);
  }

  private static long waitingClients(Jedis master) {
    return master.pubsubChannels("*#wake").stream()
        .mapToLong(channel -> master.pubsubNumSub(channel).get(channel))
        .sum();
  }

  @Test
  void nothingOfShortLivedEntriesStaysWhenTheApplicationDies() {
    try (ChildJvm doomed = ChildJvm.start(Worker.class)) {
      openIn(doomed, "ttl=300ms load.absent-ttl=300ms lease.time=300ms stale-if-error=50ms");
      assertThat(doomed.ask("fill")).isEqualTo("stopped");
    }

    Await.until("every key to expire", () -> redis.dataKeys().isEmpty());
    assertThat(redis.keys()).as("one control record a partition").hasSizeBetween(1, 24);
  }

  @Test
  void closingLeavesNoThreadOrBeanAndAJvmExitsWithoutIt() {
    try (ChildJvm application = ChildJvm.start(Worker.class)) {
      openIn(application, "");
      assertThat(application.ask("use-everything")).isEqualTo("4");
      assertThat(application.ask("leftovers")).contains("keystamp", "javax.cache");

      assertThat(application.ask("close")).isEqualTo("closed");
      Await.until("threads and beans to go", () -> application.ask("leftovers").equals("[]"));
      assertThat(open(User.indexed()).get(7L)).isEqualTo(User.of(7, 4));

      openIn(application, "");
      assertThat(application.ask("use-everything")).isEqualTo("4");
      application.closeInput();
      assertThat(application.awaitExit()).isZero();
    }
  }

  @Test
  void aWriterThatDiesAfterItsCommitLeavesNoOldRow() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.put(7L, OLD);
    try (ChildJvm doomed = ChildJvm.start(Worker.class)) {
      openIn(doomed, "lease.time=200ms");
      assertThat(doomed.ask("change-slowly")).isEqualTo("stopped");
      assertThat(cache.getOrLoad(7L, id -> OLD)).isEqualTo(OLD);
      doomed.kill();
    }
    Await.until(
        "the hold to run out",
        () -> {
          assertThat(cache.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
          return cache.containsKey(7L);
        });
  }
}
