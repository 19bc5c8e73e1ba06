package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inBackground;
import static dev.keystamp.contract.Threads.resultOf;
import static dev.keystamp.contract.Threads.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.spi.CacheAccess;
import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.Lookup.OnMiss;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.testkit.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CompletionListenerFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Callers that miss together wait for about one load, and never for many. */
class WaitersTest extends Contract {
  private static final int READERS = 16;

  /** Starts readers of key 7, and returns once all of them wait. */
  private static List<Future<User>> waiters(
      KeystampCache<Long, User> cache, Function<Long, User> loader) {
    List<Thread> threads = new CopyOnWriteArrayList<>();
    List<Future<User>> results = new ArrayList<>();
    for (int i = 0; i < READERS; i++) {
      results.add(
          inBackground(
              () -> {
                threads.add(Thread.currentThread());
                return cache.getOrLoad(7L, loader);
              }));
    }
    Await.until(
        "the readers to wait",
        () -> threads.size() == READERS && threads.stream().allMatch(WaitersTest::waitsForALoad));
    return results;
  }

  private static boolean waitsForALoad(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getClassName().endsWith(".LoadTurn")
                    && frame.getMethodName().equals("pause"));
  }

  @Test
  void waitersTakeTheResultOfALoadThatWasVoidedWhileTheyWaited() {
    KeystampCache<Long, User> cache = open(User.plain("load.wait=40s"));
    KeystampCache<Long, User> writer = open(User.plain());
    Gate gate = new Gate();
    Future<User> first = gate.hold(() -> cache.getOrLoad(7L, id -> gate.pass(OLD)));
    List<Future<User>> waiters = waiters(cache, Contract::noLoad);

    writer.invalidate(7L);

    assertThat(gate.finish(first)).isEqualTo(OLD);
    assertThat(waiters.stream().map(Threads::resultOf)).containsOnly(OLD);
    assertThat(cache.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
  }

  @Test
  void waitersShareOneFailure() {
    KeystampCache<Long, User> cache = open(User.plain("load.wait=40s"));
    RuntimeException failure = new IllegalStateException("The database is away");
    Gate gate = new Gate();
    Future<User> first =
        gate.hold(
            () ->
                cache.getOrLoad(
                    7L,
                    id -> {
                      throw gate.pass(failure);
                    }));
    List<Future<User>> waiters = waiters(cache, Contract::noLoad);

    assertThatThrownBy(() -> gate.finish(first)).isSameAs(failure);
    waiters.forEach(waiter -> assertThatThrownBy(() -> resultOf(waiter)).isSameAs(failure));
    assertThat(cache.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
  }

  @Test
  void nobodyWaitsForAThirdLoadWhileEveryLoadIsVoided() {
    KeystampCache<Long, User> cache = open(User.plain("load.wait=40s"));
    KeystampCache<Long, User> elsewhere = open(User.plain());
    Gate gate = new Gate();
    Future<User> first = gate.hold(() -> elsewhere.getOrLoad(7L, id -> gate.pass(OLD)));
    AtomicInteger loads = new AtomicInteger();
    AtomicInteger deepest = new AtomicInteger();
    AtomicInteger ended = new AtomicInteger();
    List<Future<User>> waiters =
        waiters(
            cache,
            id -> {
              loads.incrementAndGet();
              deepest.accumulateAndGet(ended.get() + 1, Math::max);
              sleep(200);
              elsewhere.invalidate(7L);
              ended.set(deepest.get());
              return NEW;
            });

    elsewhere.invalidate(7L);
    gate.finish(first);

    assertThat(waiters.stream().map(Threads::resultOf)).containsOnly(NEW);
    assertThat(deepest).as("loads in a row, of %s", loads).hasValueLessThanOrEqualTo(2);
  }

  @Test
  void aResultThatCannotBeStoredIsReturnedAndCounted() {
    KeystampCache<Long, User> cache = open(User.indexed());
    AtomicInteger failedFills = new AtomicInteger();
    Observers.on(
        cache,
        new CacheObserver() {
          @Override
          public void failedFill() {
            failedFills.incrementAndGet();
          }
        });
    String tags = IntStream.range(0, 1001).mapToObj(i -> "t" + i).collect(Collectors.joining(" "));
    User tagged = new User(7, "a@example.org", tags, 1);

    assertThat(cache.getOrLoad(7L, id -> tagged)).isEqualTo(tagged);
    assertThat(cache.getOrLoad(7L, id -> NEW)).isEqualTo(NEW);
    assertThat(failedFills).hasValue(1);
  }

  @Test
  void aBulkLoadTellsItsListenerOfAnErrorAndOfAClose() {
    Gate gate = new Gate();
    CacheLoader<Long, User> loader =
        new CacheLoader<>() {
          @Override
          public User load(Long key) {
            return noLoad(key);
          }

          @Override
          public Map<Long, User> loadAll(Iterable<? extends Long> keys) {
            if (keys.iterator().next() == 1) {
              throw new NoClassDefFoundError("driver");
            }
            return gate.pass(Map.of());
          }
        };
    KeystampCache<Long, User> cache = open(User.plain().setCacheLoaderFactory(() -> loader));
    CompletionListenerFuture broken = new CompletionListenerFuture();
    cache.loadAll(Set.of(1L), true, broken);
    Await.until("the listener", broken::isDone);
    assertThatThrownBy(broken::get).hasRootCauseInstanceOf(NoClassDefFoundError.class);

    List<CompletionListenerFuture> listeners =
        Stream.generate(CompletionListenerFuture::new).limit(40).toList();
    listeners.forEach(
        listener -> cache.loadAll(Set.of(2L + listeners.indexOf(listener)), true, listener));
    gate.awaitArrival();
    Future<Boolean> closing =
        inBackground(
            () -> {
              cache.close();
              return true;
            });
    Await.until("the close", cache::isClosed);
    gate.open();
    resultOf(closing);
    Await.until("every listener", () -> listeners.stream().allMatch(Future::isDone));
  }

  @ParameterizedTest
  @EnumSource(names = {"LOAD", "LOAD_ONCE"})
  void noOlderLoadOutlastsAReload(OnMiss kindOfOlder) {
    Gate gate = new Gate();
    Backend backend =
        new Backend() {
          @Override
          public Map<Long, User> loadAll(Iterable<? extends Long> keys) {
            return gate.pass(Map.of(7L, NEW));
          }
        };
    KeystampCache<Long, User> cache =
        open(User.plain("load.wait=1ms").setCacheLoaderFactory(() -> backend));
    FillToken<User> older = CacheAccess.of(open(User.plain())).lookUp(7L, kindOfOlder).token();
    CompletionListenerFuture reloaded = new CompletionListenerFuture();
    cache.loadAll(Set.of(7L), true, reloaded);
    gate.awaitArrival();

    resultOf(older.fill(NewEntry.of(OLD)).toCompletableFuture());
    gate.open();
    Await.until("the reload", reloaded::isDone);

    // A reload that has given up waiting shares the older load's token, which one fill uses up.
    assertThat(cache.get(7L)).isEqualTo(kindOfOlder == OnMiss.LOAD ? NEW : null);
  }
}
