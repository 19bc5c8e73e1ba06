package dev.keystamp.internal.concurrent;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SchedulerTest {
  private final ThreadScheduler scheduler = new ThreadScheduler(getClass().getClassLoader());

  @AfterEach
  void close() {
    scheduler.close();
  }

  @Test
  void fullLanesDoNotHoldUpARenewal() throws InterruptedException {
    Semaphore started = new Semaphore(0);
    Semaphore gate = new Semaphore(0);
    int places = 0;
    int tasks = 0;
    for (Lane lane : List.of(Lane.CHORES, Lane.WALKS, Lane.LOADS, Lane.EVENTS)) {
      places += lane.width;
      for (int i = 0; i < lane.width + 3; i++, tasks++) {
        scheduler.execute(
            lane,
            () -> {
              started.release();
              gate.acquireUninterruptibly();
            });
      }
    }
    started.acquire(places);
    CountDownLatch renewed = new CountDownLatch(3);
    scheduler.every(Duration.ofMillis(1), Lane.RENEWALS, renewed::countDown).start();
    renewed.await();

    assertThat(started.availablePermits()).as("tasks beyond the lanes' widths").isZero();
    gate.release(tasks);
    started.acquire(tasks - places);
  }

  @Test
  void tasksThatThrowDoNotUseUpTheirLane() {
    for (int i = 0; i < Lane.WALKS.width; i++) {
      scheduler.execute(
          Lane.WALKS,
          () -> {
            throw new NoClassDefFoundError("expected by the test");
          });
    }
    CompletableFuture<String> later = new CompletableFuture<>();
    scheduler.execute(Lane.WALKS, () -> later.complete("ran"));
    assertThat(later.join()).isEqualTo("ran");
  }

  @Test
  void closingInterruptsChoresButLeavesTheApplicationsCalls() throws InterruptedException {
    CountDownLatch started = new CountDownLatch(2);
    CountDownLatch gate = new CountDownLatch(1);
    CompletableFuture<Boolean> chore = interruptedAt(gate, Lane.CHORES, started);
    CompletableFuture<Boolean> call = interruptedAt(gate, Lane.CALLS, started);
    started.await();
    scheduler.close();

    assertThat(chore.join()).isTrue();
    gate.countDown();
    assertThat(call.join()).isFalse();
    assertThat(interruptedAt(gate, Lane.CALLS, started).join()).isFalse();
  }

  private CompletableFuture<Boolean> interruptedAt(
      CountDownLatch gate, Lane lane, CountDownLatch started) {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    scheduler.execute(
        lane,
        () -> {
          started.countDown();
          try {
            gate.await();
            interrupted.complete(false);
          } catch (InterruptedException e) {
            interrupted.complete(true);
          }
        });
    return interrupted;
  }

  @Test
  void aPeriodicTaskRunsOnlyBetweenStartAndClose() {
    ManualScheduler manual = new ManualScheduler();
    List<Long> seconds = new ArrayList<>();
    PeriodicTask task =
        manual.every(
            ofSeconds(2),
            Lane.CHORES,
            () -> seconds.add(TimeUnit.NANOSECONDS.toSeconds(manual.nanos())));
    manual.advance(ofSeconds(5));
    task.start();
    task.start();
    manual.advance(ofSeconds(5));
    task.close();
    task.start();

    assertThat(seconds).containsExactly(7L, 9L);
    assertThat(manual.waiting()).isZero();
  }

  @Test
  void aPeriodicTaskOutlivesItsFailure() {
    ManualScheduler manual = new ManualScheduler();
    AtomicInteger runs = new AtomicInteger();
    Runnable failsOnce =
        () -> {
          if (runs.incrementAndGet() == 1) {
            throw new IllegalStateException();
          }
        };
    manual.every(ofSeconds(1), Lane.CHORES, failsOnce).start();
    assertThatIllegalStateException().isThrownBy(() -> manual.advance(ofSeconds(1)));
    manual.advance(ofSeconds(1));
    assertThat(runs).hasValue(2);
  }

  @Test
  void anInterruptDoesNotEndAWaitAndStaysSet() {
    CountDownLatch done = new CountDownLatch(0);
    Thread.currentThread().interrupt();
    assertThat(Deadline.after(Duration.ZERO).await(done::await)).isTrue();
    assertThat(Thread.interrupted()).isTrue();
  }
}
