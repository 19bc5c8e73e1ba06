package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inBackground;
import static dev.keystamp.contract.Threads.inParallel;
import static dev.keystamp.contract.Threads.resultOf;
import static dev.keystamp.contract.Threads.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.Versioned;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import javax.cache.Cache;
import javax.cache.processor.EntryProcessorException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** Processors and writers under contention, interrupts and virtual threads. */
class AtomicityTest extends Contract {
  static int increment(Cache<Long, User> cache, Runnable meanwhile) {
    return cache.invoke(
        7L,
        (it, none) -> {
          int next = it.exists() ? it.getValue().revision() + 1 : 1;
          meanwhile.run();
          it.setValue(User.of(7, next));
          return next;
        });
  }

  @Test
  void aProcessorThatRunsLongerThanItsLeaseRenewsIt() {
    KeystampCache<Long, User> slow = open(User.plain("lease.time=1s"));
    KeystampCache<Long, User> other = open(User.plain());
    Gate gate = new Gate();
    Future<Integer> first = gate.hold(() -> increment(slow, () -> gate.pass(0)));
    Future<Integer> second = inBackground(() -> increment(other, () -> {}));

    sleep(1300);

    assertThat(gate.finish(first)).isEqualTo(1);
    assertThat(resultOf(second)).isEqualTo(2);
  }

  @Test
  void aFailedProcessorChangesNothingAndFreesTheEntry() {
    KeystampCache<Long, User> cache = open(User.plain("lease.time=10m"));
    KeystampCache<Long, User> other = open(User.plain("lease.wait=1ms"));
    Versioned<User> before = new Versioned<>(OLD, cache.putVersioned(7L, OLD));
    Runnable exception =
        () -> {
          throw new IllegalStateException();
        };
    Runnable error =
        () -> {
          throw new StackOverflowError();
        };

    assertThatThrownBy(() -> increment(cache, exception))
        .isInstanceOf(EntryProcessorException.class);
    assertThatThrownBy(() -> increment(cache, error)).isInstanceOf(StackOverflowError.class);

    assertThat(other.getVersioned(7L)).isEqualTo(before);
    assertThat(increment(other, () -> {})).isEqualTo(2);
  }

  @Test
  void aProcessorThatWaitsForItsOwnEntryFailsAtOnce() {
    KeystampCache<Long, User> cache = open(User.plain("lease.wait=10m"));
    assertThatThrownBy(() -> increment(cache, () -> cache.putIfAbsent(7L, OLD)))
        .hasMessageContaining("its own entry");
  }

  @Test
  void exactlyOneOfManyCallersAddsAnAbsentEntry() {
    List<KeystampCache<Long, User>> caches =
        List.of(open(User.plain()), open(Policy.custom(User.plain())));
    for (long round = 0; round < 20; round++) {
      long id = round;
      List<Boolean> won = inParallel(6, i -> caches.get(i % 2).putIfAbsent(id, User.of(id, i)));

      assertThat(won).containsOnlyOnce(true);
      assertThat(caches.get(0).get(id).revision()).isEqualTo(won.indexOf(true));
    }
  }

  @Test
  void theCacheEndsWithWhatTheWriterSawLastThoughBulkCallsCross() {
    Map<Long, User> table = new ConcurrentHashMap<>();
    AtomicInteger writes = new AtomicInteger();
    Backend database =
        new Backend() {
          @Override
          public void write(Cache.Entry<? extends Long, ? extends User> row) {
            writes.incrementAndGet();
            table.put(row.getKey(), row.getValue());
          }
        };
    List<KeystampCache<Long, User>> caches =
        List.of(open(database.writing(User.plain())), open(database.writing(User.plain())));

    for (int round = 0; round < 5; round++) {
      inParallel(
          4,
          i -> {
            Map<Long, User> rows = new LinkedHashMap<>();
            LongStream.range(0, 10)
                .map(id -> i < 2 ? id : 9 - id)
                .forEach(id -> rows.put(id, User.of(id, i)));
            caches.get(i % 2).putAll(rows);
            return i;
          });
      assertThat(caches.get(0).getAll(table.keySet())).isEqualTo(table);
    }
    assertThat(writes).hasValue(200);
  }

  @Test
  void aRowThatWasLoadedWhileAWriterRanDoesNotOutliveTheWrite() {
    Gate gate = new Gate();
    Backend database =
        new Backend() {
          @Override
          public void write(Cache.Entry<? extends Long, ? extends User> row) {
            gate.pass(row);
          }
        };
    KeystampCache<Long, User> cache = open(database.writing(User.plain()));
    KeystampCache<Long, User> other = open(User.plain());
    Future<Long> write = gate.hold(() -> cache.putVersioned(7L, NEW));
    other.invalidate(7L);
    other.getOrLoad(7L, id -> OLD);

    gate.finish(write);

    assertThat(other.get(7L)).isNotEqualTo(OLD);
  }

  @Test
  void anInterruptedCallersOperationsCompleteAndKeepTheInterrupt() {
    KeystampCache<Long, User> peer = open(User.indexed());
    KeystampCache<Long, User> cache = open(User.indexed());
    for (Call call : Calls.ALL) {
      if (call.name().startsWith("loadAll")) {
        continue;
      }
      peer.invalidate(7L);
      Call.On on = new Call.On(cache, peer.putVersioned(7L, OLD), new Backend());
      Callable<List<Object>> interrupted =
          () -> {
            Thread.currentThread().interrupt();
            return Arrays.asList(call.action().run(on), Thread.interrupted());
          };

      assertThat(resultOf(inBackground(interrupted)))
          .as(call.name())
          .containsExactly(call.present().result(), true);
    }
  }

  @Test
  void anInterruptEndsAWaitAndLeavesTheHolderAlone() {
    KeystampCache<Long, User> holder = open(User.plain());
    KeystampCache<Long, User> waiter = open(User.plain("lease.wait=10m", "load.wait=10m"));
    Gate gate = new Gate();
    Future<Integer> held = gate.hold(() -> increment(holder, () -> gate.pass(0)));

    resultOf(
        inBackground(
            () -> {
              Thread.currentThread().interrupt();
              assertThatThrownBy(() -> increment(waiter, () -> {}))
                  .hasMessageContaining("Interrupted");
              assertThat(waiter.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
              return assertThat(Thread.interrupted()).isTrue();
            }));

    assertThat(gate.finish(held)).isEqualTo(1);
    assertThat(waiter.get(7L)).isEqualTo(OLD);
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void aThousandVirtualThreadsLoseNoUpdateAndShareTheirLoads() throws Exception {
    List<KeystampCache<Long, User>> caches =
        List.of(open(User.plain("load.wait=10m")), open(User.plain("load.wait=10m")));
    ExecutorService threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    AtomicInteger loads = new AtomicInteger();
    List<Future<Integer>> counts = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      KeystampCache<Long, User> cache = caches.get(i % 2);
      long own = 1000 + i;
      counts.add(
          threads.submit(
              () -> {
                cache.put(own, User.of(own, 1));
                assertThat(cache.get(own)).isEqualTo(User.of(own, 1));
                cache.getOrLoad(8L, id -> User.of(id, loads.incrementAndGet()));
                return increment(cache, Thread::yield);
              }));
    }
    threads.shutdown();

    assertThat(counts.stream().map(Threads::resultOf).distinct().count()).isEqualTo(1000);
    assertThat(loads).hasValue(1);
  }
}
