package dev.keystamp.internal.engine.load;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One caller's way from its misses to their values, or to the right to load them. The package's
 * description gives the rules of waiting. One thread at a time has it.
 */
final class Turn<K, V> implements AutoCloseable {
  private static final int MOST_FLIGHTS = 2;

  /**
   * Who asks.
   *
   * @param heedsAbsence whether a remembered missing row answers it
   * @param snapshot the transaction in which it would load, if any
   * @param thread the one that would load, if that is known
   */
  record Caller(
      Reason reason, boolean heedsAbsence, @Nullable Snapshot snapshot, @Nullable Thread thread) {}

  /** What became of one key in one round. */
  private enum Next {
    ANSWERED,
    WAIT,
    ASK_AGAIN,
    LOAD
  }

  private final class Waiter {
    final Load<K, V> load;

    /** The first token that it met, or 0. */
    long firstMet;

    int flightsJoined;
    @Nullable Flight joined;

    /** Whether that flight's result will do even if Redis refuses it. */
    boolean sure;

    Waiter(Load<K, V> load) {
      this.load = load;
    }

    /** One that has the lease must not give it up before the flight's fill has used it. */
    CompletableFuture<?> endOf(Flight flight) {
      return sure && load.lease == null ? flight.result : flight.confirmed;
    }
  }

  private final Loads<K, V> loads;
  private final Caller caller;
  private final WakeUps.Wait wait;
  private List<Waiter> left;
  private boolean asksAgain;

  Turn(Loads<K, V> loads, List<Load<K, V>> wanted, Caller caller, WakeUps.Wait wait) {
    this.loads = loads;
    this.caller = caller;
    this.wait = wait;
    this.left = wanted.stream().map(Waiter::new).toList();
  }

  boolean finished() {
    return left.isEmpty();
  }

  /**
   * Takes what has been loaded meanwhile, asks Redis about the rest, and returns the loads that the
   * caller must now run, or abandon.
   */
  List<Load<K, V>> ask() {
    List<Waiter> waiting = new ArrayList<>(0);
    List<Waiter> asking = new ArrayList<>(left.size());
    for (Waiter waiter : left) {
      Flight flight = waiter.joined;
      if (flight != null && !waiter.endOf(flight).isDone() && !wait.over()) {
        waiting.add(waiter);
      } else if (flight == null || !leave(waiter, flight)) {
        asking.add(waiter);
      }
    }
    List<Reply> replies = loads.begin(asking.stream().map(waiter -> waiter.load).toList(), caller);
    List<Load<K, V>> mine = new ArrayList<>(asking.size());
    asksAgain = false;
    for (int i = 0; i < asking.size(); i++) {
      Next next = sort(asking.get(i), replies.get(i));
      asksAgain |= next == Next.ASK_AGAIN;
      if (next == Next.LOAD) {
        mine.add(asking.get(i).load);
      } else if (next != Next.ANSWERED) {
        waiting.add(asking.get(i));
      }
    }
    left = waiting;
    loads.excuse(replies, mine);
    return mine;
  }

  /** Blocks until it is worth asking again. */
  void pause() {
    wait.pause(change());
  }

  /** Completes when it is worth asking again, on a thread that must not be blocked. */
  CompletableFuture<?> paused() {
    return wait.orOver(change());
  }

  private CompletableFuture<?> change() {
    if (asksAgain || finished()) {
      return CompletableFuture.completedFuture(null);
    }
    Waiter first = left.get(0);
    return first.joined != null ? first.endOf(first.joined) : wait.next(first.load.redisKey);
  }

  /** Leaves a flight, and tells whether its result has answered the waiter. */
  private boolean leave(Waiter waiter, Flight flight) {
    waiter.joined = null;
    loads.returnLease(waiter.load);
    Flight.Result result = flight.result.getNow(Flight.Nothing.ABANDONED);
    if (result instanceof Flight.Failed failed) {
      throw Turn.<RuntimeException>asItIs(failed.failure());
    }
    if (result instanceof Flight.Found found && (waiter.sure || flight.confirmed.getNow(false))) {
      waiter.load.value = loads.codec().decode(found.value());
      if (waiter.load.value != null || found.value() == null) {
        return true;
      }
      waiter.flightsJoined = MOST_FLIGHTS;
    } else if (result == Flight.Nothing.NOT_ENCODABLE) {
      waiter.flightsJoined = MOST_FLIGHTS;
    }
    return false;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T extends Throwable> T asItIs(Throwable failure) throws T {
    throw (T) failure;
  }

  private Next sort(Waiter waiter, Reply reply) {
    Load<K, V> load = waiter.load;
    if (reply.status() == Status.PRESENT) {
      return found(load, requireNonNull(reply.found()));
    }
    if (caller.reason == Reason.REFRESH && !reply.applied()) {
      return Next.ANSWERED;
    }
    Leases.Token token = new Leases.Token(load.redisKey, reply.stamp());
    boolean taken = reply.status() == Status.LOADING || reply.status() == Status.BUSY;
    boolean mayWait = caller.reason.waits() && !wait.over();
    boolean shares = caller.reason == Reason.MISS && waiter.flightsJoined < MOST_FLIGHTS;
    if (taken && mayWait) {
      Flight flight = loads.flights().under(token);
      if (flight != null && flight.runsOnThisThread()) {
        shares = false;
      } else if (flight != null && shares) {
        return join(waiter, flight, reply);
      } else if (isFirst(waiter, reply)
          && waiter.flightsJoined == 0
          && !loads.heldByCaller(load, reply)) {
        waiter.firstMet = reply.stamp();
        return Next.WAIT;
      }
    }
    loads.entitle(load, reply, caller);
    if (shares && load.basis != null) {
      Flight own = new Flight(caller.thread, caller.snapshot != null);
      Flight running = loads.flights().begin(token, own);
      if (running == own) {
        load.flight = own;
      } else if (mayWait) {
        return join(waiter, running, reply);
      }
    }
    return Next.LOAD;
  }

  private Next found(Load<K, V> load, Envelope entry) {
    load.value = loads.codec().decode(entry);
    if (load.value == null && entry.hasValue()) {
      load.ignoredVersion = entry.version();
      return Next.ASK_AGAIN;
    }
    load.version = entry.version();
    return Next.ANSWERED;
  }

  private boolean isFirst(Waiter waiter, Reply reply) {
    return waiter.firstMet == 0 || waiter.firstMet == reply.stamp();
  }

  private Next join(Waiter waiter, Flight flight, Reply reply) {
    waiter.sure = !flight.ofSnapshot && !(reply.notes(Reply.DOUBTED) && isFirst(waiter, reply));
    // A wait for another JVM's load counts as one of the two.
    waiter.flightsJoined = isFirst(waiter, reply) ? waiter.flightsJoined + 1 : MOST_FLIGHTS;
    waiter.firstMet = waiter.firstMet == 0 ? reply.stamp() : waiter.firstMet;
    waiter.joined = flight;
    return Next.WAIT;
  }

  @Override
  public void close() {
    wait.close();
    for (Waiter waiter : left) {
      if (waiter.joined != null) {
        loads.returnLease(waiter.load);
      }
    }
  }
}
