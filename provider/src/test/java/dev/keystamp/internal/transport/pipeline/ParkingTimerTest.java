package dev.keystamp.internal.transport.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.concurrent.ManualScheduler;
import dev.keystamp.testkit.Await;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class ParkingTimerTest {
  private final ManualScheduler time = new ManualScheduler();
  private final ParkingTimer parking = new ParkingTimer(time);

  private Thread sleeper(Duration most, Thread.State expected) {
    Thread thread = new Thread(() -> parking.park(most.toNanos()));
    thread.setDaemon(true);
    thread.start();
    Await.until("the thread to sleep", () -> thread.getState() == expected);
    return thread;
  }

  @Test
  void oneTimerWakesAllWhoHaveLongToWaitAndThenStops() throws InterruptedException {
    for (int round = 0; round < 2; round++) {
      Thread first = sleeper(Duration.ofDays(1), Thread.State.WAITING);
      Thread second = sleeper(Duration.ofDays(1), Thread.State.WAITING);
      assertThat(time.waiting()).isOne();
      time.advance(Duration.ofMillis(100));
      first.join();
      second.join();
      assertThat(time.waiting()).isZero();
    }
  }

  @Test
  void aWaitThatIsNearlyOverDoesNotDependOnIt() {
    parking.park(Duration.ofMillis(1).toNanos());
    assertThat(time.waiting()).isZero();
  }

  @Test
  void nobodyDependsOnItOnceItIsClosed() throws InterruptedException {
    Thread before = sleeper(Duration.ofDays(1), Thread.State.WAITING);
    parking.close();
    before.join();
    Thread after = sleeper(Duration.ofDays(1), Thread.State.TIMED_WAITING);
    after.interrupt();
    after.join();
  }
}
