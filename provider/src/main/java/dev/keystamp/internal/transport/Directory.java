package dev.keystamp.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the scout: on first use, when a call suggests that a master has changed, and periodically.
 * Its breaker is open while no master is known or the known one cannot be trusted.
 */
final class Directory {
  private static final long MIN_PAUSE_MILLIS = 20;
  private static final long TROUBLED_MILLIS = 200;

  private final Scout scout;
  private final SlotTable table;
  private final Background background;
  private final long timeout;
  private final String configured;
  private final Breaker breaker;

  /** Only behind sentinels, where a replaced master goes on serving for as long as it is asked. */
  private final @Nullable Pauses pauses;

  private final AtomicBoolean started = new AtomicBoolean();
  private final Semaphore urged = new Semaphore(0);
  private final Queue<Consumer<@Nullable RedisAccessException>> waiting =
      new ConcurrentLinkedQueue<>();

  Directory(
      ConnectionSettings settings, Connector connector, SlotTable table, Background background) {
    this.table = table;
    this.background = background;
    timeout = settings.timeout().toNanos();
    List<Address> addresses = settings.addresses().stream().distinct().toList();
    String master = settings.sentinelMaster();
    scout =
        master == null
            ? new SeedScout(addresses, new Poller(connector::toServer, background), table)
            : new SentinelScout(addresses, master, connector, table, background);
    configured =
        "Redis at " + addresses.stream().map(Address::toString).collect(Collectors.joining(", "));
    breaker = new Breaker(configured);
    pauses = master == null ? null : new Pauses(System.nanoTime());
  }

  /** What all calls fail with at once, or null. */
  @Nullable RedisAccessException failure() {
    return background.closed() ? Failures.closed() : breaker.failure();
  }

  boolean breakerOpen() {
    return breaker.failure() != null
        || table.nodes().stream().anyMatch(node -> node.failure() != null);
  }

  /** Whether calls must wait for the next survey, which is then on its way. */
  boolean inDoubt(long now) {
    return pauses != null && pauses.mayHaveMissedNews(now);
  }

  /** Asks for a survey soon. */
  void refresh() {
    if (started.compareAndSet(false, true)) {
      background.execute(this::watch);
    } else if (urged.availablePermits() == 0) {
      urged.release();
    }
  }

  /** Calls back with null once the masters are known, or with the reason why they are not. */
  void whenKnown(Consumer<@Nullable RedisAccessException> callback) {
    waiting.add(callback);
    RedisAccessException failure = failure();
    if (failure != null || table.known()) {
      answer(Integer.MAX_VALUE, failure);
    } else {
      refresh();
    }
  }

  /** A caller's time has run out before any server answered. Returns what it fails with. */
  RedisAccessException giveUp() {
    RedisAccessException failure =
        withAdvice(Failures.outage(configured + " did not answer in time"));
    synchronized (this) {
      if (table.known()) {
        return failure;
      }
      breaker.open(failure);
    }
    answer(Integer.MAX_VALUE, failure);
    return failure;
  }

  private void beat() {
    if (pauses != null && !background.closed()) {
      if (pauses.beat(System.nanoTime())) {
        refresh();
      }
      background.schedule(this::beat, Pauses.BEAT_NANOS);
    }
  }

  private void watch() {
    beat();
    for (long limit = timeout; !background.closed(); limit = Connector.BACKGROUND_NANOS) {
      urged.drainPermits();
      survey(limit);
      if (scout.finished()) {
        return;
      }
      if (background.pause(MIN_PAUSE_MILLIS)) {
        awaitUrge(breakerOpen() ? TROUBLED_MILLIS : scout.intervalMillis());
      }
    }
    answer(Integer.MAX_VALUE, Failures.closed());
  }

  private void survey(long nanos) {
    int askedBefore = waiting.size();
    try {
      long began = System.nanoTime();
      scout.survey(nanos);
      if (pauses != null) {
        pauses.surveyed(began);
      }
      synchronized (this) {
        breaker.close("answers again");
      }
      answer(Integer.MAX_VALUE, null);
    } catch (RedisAccessException e) {
      if (!(e instanceof RedisUnavailableException) && !table.known()) {
        // Later callers get an attempt of their own, since the credentials may have rotated.
        breaker.close("answers again");
        answer(askedBefore, e);
      } else {
        suspend(e);
      }
    } catch (RuntimeException e) {
      suspend(new RedisUnavailableException("Cannot find the masters of " + configured, e, true));
    }
  }

  private void suspend(RedisAccessException cause) {
    RedisAccessException failure = table.known() ? cause : withAdvice(cause);
    if (!background.closed()) {
      breaker.open(failure);
    }
    answer(Integer.MAX_VALUE, failure);
  }

  private void awaitUrge(long millis) {
    Waits.until(
        System.nanoTime() + MILLISECONDS.toNanos(millis),
        nanos -> background.closed() || urged.tryAcquire(nanos, NANOSECONDS));
  }

  private void answer(int most, @Nullable RedisAccessException failure) {
    for (int i = 0; i < most; i++) {
      Consumer<@Nullable RedisAccessException> callback = waiting.poll();
      if (callback == null) {
        return;
      }
      callback.accept(failure);
    }
  }

  private static RedisAccessException withAdvice(RedisAccessException failure) {
    return Failures.copy(
        failure,
        failure.getMessage()
            + ". To use another address, set keystamp.url or the environment variable KEYSTAMP_URL",
        true);
  }
}
