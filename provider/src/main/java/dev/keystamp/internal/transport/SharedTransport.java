package dev.keystamp.internal.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.config.ConnectionSettings;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** The callers' side of the transport: makes tickets, flies them when it can, and waits. */
final class SharedTransport implements Transport {
  private static final int BULKY_ITEMS = 64;
  private static final long BULKY_BYTES = 32 * 1024;

  /** Deadlines fall this share of the time-out early, which leaves time to wake up and return. */
  private static final int MARGIN_DIVISOR = 50;

  private final Background background = new Background();
  private final Connector connector;
  private final Router router;
  private final Subscriptions subscriptions;
  private final long allowance;

  SharedTransport(ConnectionSettings settings) {
    long timeout = settings.timeout().toNanos();
    allowance = timeout - timeout / MARGIN_DIVISOR;
    connector = new Connector(settings);
    router = new Router(settings, connector, background, this::mastersChanged);
    subscriptions = new Subscriptions(router.table, router.directory, connector, background);
  }

  @Override
  public boolean clustered() {
    if (!router.table.known()) {
      BlockingQueue<Optional<RedisAccessException>> outcome = new LinkedBlockingQueue<>();
      CountDownLatch answered = new CountDownLatch(1);
      long deadline = System.nanoTime() + allowance;
      router.directory.whenKnown(
          failure -> {
            outcome.add(Optional.ofNullable(failure));
            answered.countDown();
          });
      if (!Waits.until(deadline, nanos -> answered.await(nanos, NANOSECONDS))) {
        throw Failures.copy(router.directory.giveUp());
      }
      Optional<RedisAccessException> failure = outcome.remove();
      if (failure.isPresent()) {
        throw Failures.copy(failure.get());
      }
    }
    return router.table.clustered();
  }

  @Override
  public <Q, R> R call(Batcher<Q, R> batcher, Q item) {
    long now = System.nanoTime();
    Ticket<Q, R> ticket = new Ticket<>(batcher, List.of(item), now + allowance);
    ticket.bulky = ticket.weight > BULKY_BYTES;
    runOne(ticket, now);
    RedisAccessException failure = ticket.failureOf(0, ticket.settled());
    if (failure != null) {
      throw Failures.copy(failure);
    }
    return ticket.resultOf(0);
  }

  @Override
  public void run(List<? extends Call<?, ?>> calls) {
    long now = System.nanoTime();
    List<CallGroup<?, ?>> groups = CallGroup.byBatcher(calls, now + allowance);
    long weight = 0;
    for (CallGroup<?, ?> group : groups) {
      weight += group.ticket.weight;
    }
    for (CallGroup<?, ?> group : groups) {
      group.ticket.bulky = calls.size() > BULKY_ITEMS || weight > BULKY_BYTES;
    }
    if (groups.size() == 1) {
      runOne(groups.get(0).ticket, now);
    } else {
      runMany(groups, now);
    }
    groups.forEach(CallGroup::report);
  }

  @Override
  public Subscription subscribe(int slot, byte[] channel, Subscriber subscriber) {
    return subscriptions.add(slot, channel, subscriber);
  }

  @Override
  public String masterOf(int slot) {
    Node master = router.table.masterOf(slot);
    return master == null ? "no master of slot " + slot : master.address.toString();
  }

  @Override
  public boolean breakerOpen() {
    return router.directory.breakerOpen();
  }

  @Override
  public void close() {
    background.close();
    connector.close();
    router.table.nodes().forEach(Node::retire);
    background.awaitExit();
  }

  private void mastersChanged() {
    subscriptions.follow();
  }

  private void runOne(Ticket<?, ?> ticket, long now) {
    ticket.attended = true;
    Lanes lanes = router.route(ticket, now);
    Flight flight = lanes == null ? null : lanes.join(ticket, now);
    if (flight != null) {
      flight.fly(ticket.deadline);
    }
    await(ticket);
  }

  private void runMany(List<CallGroup<?, ?>> groups, long now) {
    Set<Lanes> joined = new LinkedHashSet<>();
    for (CallGroup<?, ?> group : groups) {
      Lanes lanes = router.route(group.ticket, now);
      if (lanes != null) {
        lanes.add(group.ticket);
        joined.add(lanes);
      }
    }
    List<Flight> flights = new ArrayList<>();
    for (Lanes lanes : joined) {
      Flight flight = lanes.depart(now);
      if (flight != null) {
        flights.add(flight);
      }
    }
    Flight.flyTogether(flights, now + allowance);
    for (CallGroup<?, ?> group : groups) {
      await(group.ticket);
    }
  }

  /** Sleeps until the ticket is finished, it is the caller's turn to fly, or its time runs out. */
  private void await(Ticket<?, ?> ticket) {
    boolean interrupted = false;
    while (!ticket.done()) {
      long now = System.nanoTime();
      long nanos = ticket.deadline - now;
      if (nanos <= 0) {
        router.expire(ticket, now);
        break;
      }
      Lanes turn = ticket.turn;
      if (turn != null) {
        Flight flight = turn.takeTurn(ticket, now);
        if (flight != null) {
          flight.fly(ticket.deadline);
          continue;
        }
      }
      ticket.sleeper = Thread.currentThread();
      turn = ticket.turn;
      if (!ticket.done()) {
        LockSupport.parkNanos(turn == null ? nanos : Math.min(nanos, turn.nanosUntilDue(now)));
        interrupted |= Thread.interrupted();
      }
      ticket.sleeper = null;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
