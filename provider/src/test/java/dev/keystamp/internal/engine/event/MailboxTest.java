package dev.keystamp.internal.engine.event;

import static dev.keystamp.internal.engine.event.Changes.key;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.ManualScheduler;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.spi.observe.CacheObserver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class MailboxTest {
  private static final Duration FOR_EVER = Duration.ofDays(1);

  private final ManualScheduler scheduler = new ManualScheduler();
  private final Statistics statistics = new Statistics(MonotonicClock.SYSTEM);
  private final List<EntryChange> heard = new ArrayList<>();
  private Consumer<EntryChange> then = change -> {};
  private final Mailbox mailbox =
      new Mailbox(
          "things",
          statistics,
          scheduler.executor(Lane.EVENTS),
          change -> {
            heard.add(change);
            then.accept(change);
          });

  private List<EntryChange> offer(int count, int bytes) {
    byte[] value = new byte[bytes];
    List<EntryChange> changes =
        Stream.iterate(0, i -> i + 1).limit(count).map(i -> Changes.of("k" + i, value)).toList();
    changes.forEach(change -> mailbox.offer(change, ZERO));
    return changes;
  }

  @Test
  void deliversInOrderInOneTaskAndPastAFailure() {
    then =
        change -> {
          throw new IllegalStateException("expected by the test");
        };
    List<EntryChange> changes = offer(2, 1);
    assertThat(heard).isEmpty();
    assertThat(scheduler.waiting()).isOne();

    scheduler.runDue();
    assertThat(heard).isEqualTo(changes);
    mailbox.awaitDelivery(key("k1"), Deadline.after(FOR_EVER));
  }

  @Test
  void dropsAndCountsWhatExceedsItsBytesAndRecovers() {
    AtomicInteger dropped = new AtomicInteger();
    statistics.observe(
        new CacheObserver() {
          @Override
          public void droppedEvent() {
            dropped.incrementAndGet();
          }
        });
    List<EntryChange> changes = offer(9, 8 << 20);
    mailbox.offer(changes.get(0), FOR_EVER);
    scheduler.runDue();
    assertThat(heard).isEqualTo(changes.subList(0, 7));
    assertThat(dropped).hasValue(3);

    offer(7, 8 << 20);
    scheduler.runDue();
    assertThat(heard).hasSize(14);
  }

  @Test
  void aListenerNeverWaitsForItself() {
    then =
        change -> {
          mailbox.awaitDelivery(key("k1"), Deadline.after(FOR_EVER));
          mailbox.offer(Changes.of("too large", new byte[32 << 20]), FOR_EVER);
          mailbox.close();
        };
    List<EntryChange> changes = offer(2, 20 << 20);
    scheduler.runDue();
    offer(1, 1);
    scheduler.runDue();
    assertThat(heard).containsExactly(changes.get(0));
  }
}
