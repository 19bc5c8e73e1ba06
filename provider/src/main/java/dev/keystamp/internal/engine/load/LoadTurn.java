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
final class LoadTurn<K, V> implements AutoCloseable {
  private static final int MOST_JOINS = 2;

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
  private enum NextMove {
    ANSWERED,
    WAIT,
    ASK_AGAIN,
    LOAD
  }

  private final class Waiter {
    final Load<K, V> load;

    /** The first token that it met, or 0. */
    long firstMet;

    int loadsJoined;
    @Nullable SharedLoad joined;

    /** Whether that shared load's result will do even if Redis refuses it. */
    boolean sure;

    Waiter(Load<K, V> load) {
      this.load = load;
    }

    /** One that has the lease must not give it up before the shared load's fill has used it. */
    CompletableFuture<?> endOf(SharedLoad shared) {
      return sure && load.lease == null ? shared.result : shared.confirmed;
    }
  }

  private final Loads<K, V> loads;
  private final Caller caller;
  private final WakeUps.LeaseWait wait;
  private List<Waiter> left;
  private boolean asksAgain;

  LoadTurn(Loads<K, V> loads, List<Load<K, V>> wanted, Caller caller, WakeUps.LeaseWait wait) {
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
      SharedLoad shared = waiter.joined;
      if (shared != null && !waiter.endOf(shared).isDone() && !wait.over()) {
        waiting.add(waiter);
      } else if (shared == null || !leave(waiter, shared)) {
        asking.add(waiter);
      }
    }
    List<Reply> replies = loads.begin(asking.stream().map(waiter -> waiter.load).toList(), caller);
    List<Load<K, V>> mine = new ArrayList<>(asking.size());
    asksAgain = false;
    for (int i = 0; i < asking.size(); i++) {
      NextMove next = sort(asking.get(i), replies.get(i));
      asksAgain |= next == NextMove.ASK_AGAIN;
      if (next == NextMove.LOAD) {
        mine.add(asking.get(i).load);
      } else if (next != NextMove.ANSWERED) {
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

  /** Leaves a shared load, and tells whether its result has answered the waiter. */
  private boolean leave(Waiter waiter, SharedLoad shared) {
    waiter.joined = null;
    loads.returnLease(waiter.load);
    SharedLoad.LoadResult result = shared.result.getNow(SharedLoad.Nothing.ABANDONED);
    if (result instanceof SharedLoad.LoadFailed failed) {
      throw LoadTurn.<RuntimeException>asItIs(failed.failure());
    }
    if (result instanceof SharedLoad.RowLoaded found
        && (waiter.sure || shared.confirmed.getNow(false))) {
      waiter.load.value = loads.codec().decode(found.value());
      if (waiter.load.value != null || found.value() == null) {
        return true;
      }
      waiter.loadsJoined = MOST_JOINS;
    } else if (result == SharedLoad.Nothing.NOT_ENCODABLE) {
      waiter.loadsJoined = MOST_JOINS;
    }
    return false;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T extends Throwable> T asItIs(Throwable failure) throws T {
    throw (T) failure;
  }

  private NextMove sort(Waiter waiter, Reply reply) {
    Load<K, V> load = waiter.load;
    if (reply.status() == Status.PRESENT) {
      return found(load, requireNonNull(reply.found()));
    }
    if (caller.reason == Reason.REFRESH && !reply.applied()) {
      return NextMove.ANSWERED;
    }
    Leases.LeaseId token = new Leases.LeaseId(load.redisKey, reply.stamp());
    boolean taken = reply.status() == Status.LOADING || reply.status() == Status.BUSY;
    boolean mayWait = caller.reason.waits() && !wait.over();
    boolean shares = caller.reason == Reason.MISS && waiter.loadsJoined < MOST_JOINS;
    if (taken && mayWait) {
      SharedLoad shared = loads.sharedLoads().under(token);
      if (shared != null && shared.runsOnThisThread()) {
        shares = false;
      } else if (shared != null && shares) {
        return join(waiter, shared, reply);
      } else if (isFirst(waiter, reply)
          && waiter.loadsJoined == 0
          && !loads.heldByCaller(load, reply)) {
        waiter.firstMet = reply.stamp();
        return NextMove.WAIT;
      }
    }
    loads.entitle(load, reply, caller);
    if (shares && load.basis != null) {
      SharedLoad own = new SharedLoad(caller.thread, caller.snapshot != null);
      SharedLoad running = loads.sharedLoads().begin(token, own);
      if (running == own) {
        load.shared = own;
      } else if (mayWait) {
        return join(waiter, running, reply);
      }
    }
    return NextMove.LOAD;
  }

  private NextMove found(Load<K, V> load, Envelope entry) {
    load.value = loads.codec().decode(entry);
    if (load.value == null && entry.hasValue()) {
      load.ignoredVersion = entry.version();
      return NextMove.ASK_AGAIN;
    }
    load.version = entry.version();
    return NextMove.ANSWERED;
  }

  private boolean isFirst(Waiter waiter, Reply reply) {
    return waiter.firstMet == 0 || waiter.firstMet == reply.stamp();
  }

  private NextMove join(Waiter waiter, SharedLoad shared, Reply reply) {
    waiter.sure = !shared.ofSnapshot && !(reply.notes(Reply.DOUBTED) && isFirst(waiter, reply));
    // A wait for another JVM's load counts as one of the two.
    waiter.loadsJoined = isFirst(waiter, reply) ? waiter.loadsJoined + 1 : MOST_JOINS;
    waiter.firstMet = waiter.firstMet == 0 ? reply.stamp() : waiter.firstMet;
    waiter.joined = shared;
    return NextMove.WAIT;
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
