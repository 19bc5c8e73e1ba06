package dev.keystamp.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.Await;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class KeyLocksTest {
  private static final long FOR_EVER = TimeUnit.DAYS.toNanos(1);

  private final KeyLocks<String> locks = new KeyLocks<>();

  private static CompletableFuture<Boolean> elsewhere(BooleanSupplier call) {
    return CompletableFuture.supplyAsync(call::getAsBoolean, task -> new Thread(task).start());
  }

  @Test
  void aKeyIsFreeOnlyWhenEachLockIsUndoneAndOtherKeysAlwaysAre() {
    assertThat(locks.lock("k", 0) && locks.lock("k", 0)).isTrue();
    assertThat(elsewhere(() -> locks.lock("other", 0)).join()).isTrue();
    locks.unlock("k");
    assertThat(elsewhere(() -> locks.lock("k", 0)).join()).isFalse();
    locks.unlock("k");
    assertThat(elsewhere(() -> locks.lock("k", 0)).join()).isTrue();
  }

  @Test
  void aNewcomerDoesNotOvertakeAWaiter() {
    locks.lock("k", 0);
    assertThat(locks.contended("k")).isFalse();
    CompletableFuture<Boolean> waiter = elsewhere(() -> locks.lock("k", FOR_EVER));
    Await.until("the waiter to queue", () -> locks.contended("k"));

    locks.unlock("k");
    assertThat(locks.lock("k", 0)).isFalse();
    assertThat(waiter.join()).isTrue();
  }

  @Test
  void anInterruptEndsTheWaitAndStaysSet() {
    elsewhere(() -> locks.lock("k", 0)).join();
    Thread.currentThread().interrupt();
    assertThat(locks.lock("k", FOR_EVER)).isFalse();
    assertThat(Thread.interrupted()).isTrue();
  }
}
