package dev.keystamp.internal.transport.topology;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.connection.Breaker;
import dev.keystamp.internal.transport.connection.Connector;
import dev.keystamp.internal.transport.connection.Failures;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the discovery: on first use, when a call suggests that a master has changed, and
 * periodically. Its breaker is open while no master is known or the known one cannot be trusted.
 */
public final class TopologyMonitor {
  private static final long MIN_PAUSE_MILLIS = 20;
  private static final long TROUBLED_MILLIS = 200;
  private static final Duration BEAT = Duration.ofNanos(Pauses.BEAT_NANOS);

  private final Discovery discovery;
  private final SlotTable table;
  private final Connector connector;
  private final Scheduler scheduler;
  private final long timeout;
  private final String configured;
  private final boolean tls;
  private final Breaker breaker;

  /** Only behind sentinels, where a replaced master goes on serving for as long as it is asked. */
  private final @Nullable Pauses pauses;

  /** Why the set-up was refused before any master was known. Surveys go on, and may clear it. */
  private volatile @Nullable RedisAccessException refusal;

  private volatile boolean failed;
  private final CountDownLatch closing = new CountDownLatch(1);
  private final AtomicBoolean started = new AtomicBoolean();
  private final Semaphore urged = new Semaphore(0);
  private final Queue<Consumer<@Nullable RedisAccessException>> waiting =
      new ConcurrentLinkedQueue<>();

  public TopologyMonitor(
      ConnectionSettings settings, Connector connector, SlotTable table, Scheduler scheduler) {
    this.table = table;
    this.connector = connector;
    this.scheduler = scheduler;
    timeout = settings.timeout().toNanos();
    List<Address> addresses = settings.addresses().stream().distinct().toList();
    String master = settings.sentinelMaster();
    discovery =
        master == null
            ? new SeedDiscovery(addresses, new Poller(connector::toServer, scheduler), table)
            : new SentinelDiscovery(addresses, master, connector, table, scheduler);
    configured =
        "Redis at " + addresses.stream().map(Address::toString).collect(Collectors.joining(", "));
    tls = settings.tls() != null;
    breaker = new Breaker(configured, scheduler.clock());
    pauses = master == null ? null : new Pauses(scheduler.clock().nanos());
  }

  /** What all calls fail with at once, or null. */
  public @Nullable RedisAccessException failure() {
    RedisAccessException refused = refusal;
    return connector.closed() ? Failures.closed() : refused != null ? refused : breaker.failure();
  }

  public boolean breakerOpen() {
    return breaker.failure() != null;
  }

  /** Whether calls must wait for the next survey, which is then on its way. */
  public boolean inDoubt(long now) {
    return pauses != null && pauses.mayHaveMissedNews(now);
  }

  /** Asks for a survey soon. */
  public void refresh() {
    if (started.compareAndSet(false, true)) {
      scheduler.execute(Lane.CONNECTIONS, this::watch);
    } else if (urged.availablePermits() == 0) {
      urged.release();
    }
  }

  /** Calls back with null once the masters are known, or with the reason why they are not. */
  public void whenKnown(Consumer<@Nullable RedisAccessException> callback) {
    waiting.add(callback);
    RedisAccessException failure = failure();
    if (failure != null || table.known()) {
      answer(failure);
    } else {
      refresh();
    }
  }

  /** Returns once the masters are known, or throws why they are not within this time. */
  public void awaitKnown(long nanos) {
    if (table.known()) {
      return;
    }
    AtomicReference<@Nullable RedisAccessException> outcome = new AtomicReference<>();
    CountDownLatch answered = new CountDownLatch(1);
    whenKnown(
        failure -> {
          outcome.set(failure);
          answered.countDown();
        });
    boolean inTime = Deadline.after(Duration.ofNanos(nanos)).await(answered::await);
    RedisAccessException failure = inTime ? outcome.get() : giveUp();
    if (failure != null) {
      throw Failures.copy(failure);
    }
  }

  /** Whether there has been a time at which no master could be found. */
  public boolean hasFailed() {
    return failed;
  }

  /** A caller's time has run out before any server answered. Returns what it fails with. */
  public RedisAccessException giveUp() {
    RedisAccessException failure =
        withAdvice(Failures.unavailable(configured + " did not answer in time"));
    synchronized (this) {
      if (table.known()) {
        return failure;
      }
      failed = true;
      breaker.open(failure);
    }
    answer(failure);
    return failure;
  }

  /** Releases those who wait, and the monitor's thread. The connector has been closed before. */
  public void close() {
    closing.countDown();
    urged.release();
    answer(Failures.closed());
  }

  private void beat() {
    if (pauses != null && !connector.closed()) {
      if (pauses.beat(scheduler.clock().nanos())) {
        refresh();
      }
      scheduler.after(BEAT, Lane.TIMER, this::beat);
    }
  }

  private void watch() {
    beat();
    for (long limit = timeout; !connector.closed(); limit = Connector.BACKGROUND_NANOS) {
      urged.drainPermits();
      survey(limit);
      if (discovery.finished()) {
        return;
      }
      await(MIN_PAUSE_MILLIS, closing::await);
      await(
          failure() != null ? TROUBLED_MILLIS : discovery.intervalMillis(),
          (time, unit) -> connector.closed() || urged.tryAcquire(time, unit));
    }
  }

  private void survey(long nanos) {
    try {
      long began = scheduler.clock().nanos();
      discovery.survey(nanos);
      if (pauses != null) {
        pauses.surveyed(began);
      }
      refusal = null;
      synchronized (this) {
        breaker.close("answers again");
      }
      answer(null);
    } catch (RedisAccessException e) {
      if (e instanceof RedisSetupException && !table.known()) {
        refusal = String.valueOf(e.getMessage()).contains("unrecognized SSL") ? withAdvice(e) : e;
        breaker.close("answers again");
        answer(refusal);
      } else {
        suspend(e);
      }
    } catch (RuntimeException e) {
      suspend(new RedisUnavailableException("Cannot find the masters of " + configured, e, false));
    }
  }

  private void suspend(RedisAccessException cause) {
    RedisAccessException failure = table.known() ? cause : withAdvice(cause);
    if (!connector.closed()) {
      failed = true;
      breaker.open(failure);
    }
    refusal = null;
    answer(failure);
  }

  private static void await(long millis, Deadline.TimedWait wait) {
    Deadline.after(Duration.ofMillis(millis)).await(wait);
  }

  private void answer(@Nullable RedisAccessException failure) {
    for (var callback = waiting.poll(); callback != null; callback = waiting.poll()) {
      callback.accept(failure);
    }
  }

  /**
   * A port with TLS hangs up on plain text, and a plain one may wait for the end of a handshake.
   */
  private RedisAccessException withAdvice(RedisAccessException failure) {
    boolean reached = true;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      reached &= !(cause instanceof ConnectException || cause instanceof UnknownHostException);
    }
    String scheme =
        tls
            ? ". If that port has no TLS, the URL must start with redis://"
            : ". If that port has TLS, the URL must start with rediss://";
    return Failures.copy(
        failure,
        failure.getMessage()
            + (reached ? scheme : "")
            + ". To use another address, set keystamp.url or the environment variable KEYSTAMP_URL",
        false);
  }
}
