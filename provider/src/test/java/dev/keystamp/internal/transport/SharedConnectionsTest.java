package dev.keystamp.internal.transport;

import static dev.keystamp.internal.transport.Fixtures.assertFails;
import static dev.keystamp.internal.transport.Fixtures.bytes;
import static dev.keystamp.internal.transport.Fixtures.count;
import static dev.keystamp.internal.transport.Fixtures.eventually;
import static dev.keystamp.internal.transport.Fixtures.get;
import static dev.keystamp.internal.transport.Fixtures.inBackground;
import static dev.keystamp.internal.transport.Fixtures.inParallel;
import static dev.keystamp.internal.transport.Fixtures.increment;
import static dev.keystamp.internal.transport.Fixtures.open;
import static dev.keystamp.internal.transport.Fixtures.set;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisRefusedException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.RedisServer;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import redis.clients.jedis.Jedis;

@Timeout(60)
class SharedConnectionsTest {
  private static final int MAX_WAITING = 65_536;

  @AutoClose final RedisServer server = RedisServer.start();
  @AutoClose final Transport transport = open(server.port(), Fixtures.PATIENT);
  final Fixtures.Reads reads = new Fixtures.Reads("");
  final Fixtures.Increments increments = new Fixtures.Increments("");

  @Test
  void aLoneCallerSendsOnItsOwnThread() {
    set(server, "k", "v");
    assertThat(transport.clustered()).isFalse();
    List<Thread> senders = new CopyOnWriteArrayList<>();
    Fixtures.Reads watched =
        new Fixtures.Reads("") {
          @Override
          Command build(List<byte[]> keys) {
            senders.add(Thread.currentThread());
            return super.build(keys);
          }
        };
    eventually(
        () -> {
          senders.clear();
          assertThat(transport.call(watched, "k")).isEqualTo("v");
          assertThat(senders).containsExactly(Thread.currentThread());
        });
  }

  @Test
  void manyCallersShareCommandsAndEachGetsItsOwnResult() throws Exception {
    increments.maxItems = 8;
    inParallel(
        32,
        thread -> {
          for (long i = 1; i <= 200; i++) {
            assertThat(transport.call(increments, "k" + thread)).isEqualTo(i);
            assertThat(transport.call(reads, "k" + thread)).isEqualTo(Long.toString(i));
          }
        });
    assertThat(Collections.max(increments.sizes)).isBetween(2, 8);
    assertThat(Collections.max(reads.sizes)).isGreaterThan(1);
    assertThat(count(server, "connected_clients:")).isLessThanOrEqualTo(10);
  }

  @Test
  void aBulkRequestKeepsItsOrderWhenOnlyItsFirstCommandIsTurnedAway() {
    increment(transport, "loads the script");
    Script unknown =
        new Script("return {redis.call('INCR', KEYS[1]), redis.call('INCR', KEYS[2])}");
    Fixtures.Increments firstUnknown =
        new Fixtures.Increments("") {
          @Override
          Command build(List<byte[]> keys) {
            return sizes.size() == 1
                ? new Command.Eval(unknown, keys, List.of())
                : super.build(keys);
          }
        };
    firstUnknown.maxItems = 2;
    List<Call<String, Long>> calls =
        IntStream.range(0, 5).mapToObj(i -> new Call<>(firstUnknown, "k")).toList();
    transport.run(calls);
    assertThat(calls).extracting(Call::result).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void scriptFlushesUnderLoadFailNothing() throws Exception {
    Future<Object> running =
        inBackground(
            () -> {
              inParallel(
                  4,
                  thread -> IntStream.range(0, 300).forEach(i -> transport.call(increments, "k")));
              return null;
            });
    try (Jedis client = server.client()) {
      while (!running.isDone()) {
        client.scriptFlush();
      }
    }
    running.get();
    assertThat(get(transport, "k")).isEqualTo("1200");
  }

  @Test
  void largeItemsAreSplitByBytes() {
    String large = "x".repeat(300_000);
    set(server, large + 1, "y".repeat(5_000_000));
    List<Call<String, String>> calls =
        IntStream.range(0, 40).mapToObj(i -> new Call<>(reads, large + i)).toList();
    transport.run(calls);
    assertThat(calls.get(1).result().length()).isEqualTo(5_000_000);
    assertThat(calls.get(39).result()).isEmpty();
    assertThat(reads.sizes).containsOnly(1);
  }

  @Test
  void anErrorFailsOnlyItsOwnCommand() {
    set(server, "text", "not a number");
    increments.maxItems = 1;
    Call<String, Long> bad = new Call<>(increments, "text");
    Call<String, Long> good = new Call<>(increments, "n");
    Call<String, String> read = new Call<>(reads, "text");
    transport.run(List.of(bad, good, read));
    assertFails(RedisRefusedException.class, bad::result);
    assertThat(good.result()).isEqualTo(1);
    assertThat(read.result()).isEqualTo("not a number");
  }

  @Test
  void aFaultyBatcherFailsOnlyItsOwnCalls() {
    Call<String, String> faulty =
        new Call<>(
            new Fixtures.Reads("") {
              @Override
              String result(Object element) {
                throw new IllegalStateException("broken");
              }
            },
            "k");
    Call<String, Long> sound = new Call<>(increments, "k");
    transport.run(List.of(faulty, sound));
    assertThat(assertFails(RedisRefusedException.class, faulty::result))
        .hasMessageContaining("broken");
    assertThat(sound.result()).isEqualTo(1);
  }

  @Test
  void aFullServerRefusesWritesAndServesReads() {
    set(server, "k", "1");
    server.call(client -> client.configSet("maxmemory", "1"));
    assertThat(assertFails(RedisRefusedException.class, () -> increment(transport, "k")))
        .hasMessageContaining("OOM");
    assertThat(get(transport, "k")).isEqualTo("1");
    assertThat(transport.breakerOpen()).isFalse();
  }

  @Test
  void aSlowCommandDoesNotHoldUpOthers() throws Exception {
    Future<String> slow = inBackground(() -> transport.call(new Fixtures.SlowReads(), "gate"));
    eventually(() -> assertThat(count(server, "blocked_clients:")).isEqualTo(1));
    assertThat(increment(transport, "k")).isEqualTo(1);
    assertThat(slow).isNotDone();
    server.call(client -> client.rpush("gate", "open"));
    assertThat(slow.get()).isEqualTo("open");
  }

  @Test
  void anInterruptedCallerGetsItsResultAndKeepsItsFlag() {
    for (long i = 1; i <= 3; i++) {
      Thread.currentThread().interrupt();
      assertThat(increment(transport, "k")).isEqualTo(i);
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void interruptsOfPlatformThreadsFailNothing() throws Exception {
    incrementWhileInterrupted(Executors.newFixedThreadPool(16), 16, 200);
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void interruptsOfTenThousandVirtualThreadsFailNothing() throws Exception {
    Object executor = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    incrementWhileInterrupted((ExecutorService) executor, 10_000, 5);
  }

  private void incrementWhileInterrupted(ExecutorService executor, int threads, int each)
      throws Exception {
    Set<Thread> callers = ConcurrentHashMap.newKeySet();
    List<Future<?>> futures = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      futures.add(
          executor.submit(
              () -> {
                callers.add(Thread.currentThread());
                for (int n = 0; n < each; n++) {
                  transport.call(increments, "k");
                }
              }));
    }
    executor.shutdown();
    while (!executor.awaitTermination(1, MILLISECONDS)) {
      callers.forEach(Thread::interrupt);
    }
    for (Future<?> future : futures) {
      future.get();
    }
    assertThat(get(transport, "k")).isEqualTo(Integer.toString(threads * each));
  }

  @Test
  void waitingCallsAreBounded() {
    List<Call<String, String>> calls = new ArrayList<>();
    for (int i = 0; i <= MAX_WAITING; i++) {
      calls.add(new Call<>(new Fixtures.Reads(""), "k"));
    }
    transport.clustered();
    transport.run(calls);
    assertThat(calls.get(MAX_WAITING - 1).result()).isEmpty();
    assertThat(assertFails(RedisUnavailableException.class, calls.get(MAX_WAITING)::result))
        .hasMessageContaining("already waiting");
  }

  @Test
  void threadsStartOnFirstUseAndEndWithClose() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Supplier<List<Thread>> added =
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .filter(t -> t.getName().startsWith("keystamp-") && !before.contains(t))
                .toList();
    Transport own = open(server.port(), Fixtures.PATIENT);
    assertThat(added.get()).isEmpty();
    try (URLClassLoader application = new URLClassLoader(new URL[0])) {
      inParallel(
          1,
          unused -> {
            Thread.currentThread().setContextClassLoader(application);
            increment(own, "k");
            Subscription subscription = own.subscribe(0, bytes("c"), message -> {});
            assertThat(subscription.awaitActive(Fixtures.PATIENT)).isTrue();
          });
      assertThat(added.get())
          .isNotEmpty()
          .allMatch(t -> t.isDaemon() && t.getContextClassLoader() != application);
    }
    own.close();
    own.close();
    eventually(() -> assertThat(added.get()).isEmpty());
    eventually(() -> assertThat(count(server, "connected_clients:")).isEqualTo(1));
    assertFails(RedisUnavailableException.class, () -> get(own, "k"));
  }
}
