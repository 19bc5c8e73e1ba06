package dev.keystamp.internal.engine.load;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.engine.entry.EntryCodec;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.lease.WakeUps;
import dev.keystamp.internal.engine.outage.OutagePolicy;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.op.LoadOps.BeginLoad;
import dev.keystamp.internal.store.op.LockOps.Release;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** The steps of a load, whoever runs its loader: its beginning, and its three ends. */
public final class Loads<K, V> {
  /** Nobody renews a token that nobody waits for, so it lasts as long as any sensible load. */
  static final Duration TOKEN_LIFE = Duration.ofMinutes(5);

  private static final CompletableFuture<Boolean> CONFIRMED =
      CompletableFuture.completedFuture(true);

  private final CacheSettings settings;
  private final Gateway gateway;
  private final OutagePolicy outages;
  private final EntryCodec<K, V> codec;
  private final Statistics statistics;
  private final Leases leases;
  private final WakeUps wakeUps;
  private final ServerTimes times;
  private final Fills<K, V> fills;
  private final SharedLoads sharedLoads;

  public Loads(
      CacheSettings settings,
      Gateway gateway,
      OutagePolicy outages,
      EntryCodec<K, V> codec,
      Statistics statistics,
      Leases leases,
      WakeUps wakeUps,
      ServerTimes times,
      Fills<K, V> fills) {
    this.settings = settings;
    this.gateway = gateway;
    this.outages = outages;
    this.codec = codec;
    this.statistics = statistics;
    this.leases = leases;
    this.wakeUps = wakeUps;
    this.times = times;
    this.fills = fills;
    this.sharedLoads = new SharedLoads(wakeUps);
  }

  EntryCodec<K, V> codec() {
    return codec;
  }

  SharedLoads sharedLoads() {
    return sharedLoads;
  }

  ServerTimes times() {
    return times;
  }

  Fills<K, V> fills() {
    return fills;
  }

  LoadTurn<K, V> turn(List<Load<K, V>> wanted, LoadTurn.Caller caller) {
    return new LoadTurn<>(this, wanted, caller, wakeUps.begin(settings.loadWait()));
  }

  /** Gets tokens without waiting for anybody. Returns the loads that Redis had no answer for. */
  List<Load<K, V>> takeTokens(List<Load<K, V>> wanted, boolean replace, boolean heedsAbsence) {
    List<Load<K, V>> open = new ArrayList<>(wanted.size());
    Reason reason = replace ? Reason.TOKEN_TO_REPLACE : Reason.TOKEN;
    try (LoadTurn<K, V> turn =
        turn(wanted, new LoadTurn.Caller(reason, heedsAbsence, null, null))) {
      while (!turn.finished()) {
        open.addAll(turn.ask());
      }
    }
    return open;
  }

  List<Reply> begin(List<Load<K, V>> loads, LoadTurn.Caller caller) {
    Reason reason = caller.reason();
    long millis = reason.leases() ? leases.millis() : TOKEN_LIFE.toMillis();
    List<Op> asks = new ArrayList<>(loads.size());
    for (Load<K, V> load : loads) {
      asks.add(
          new BeginLoad(
              load.redisKey,
              reason.leases(),
              millis,
              load.ignoredVersion,
              reason.replaces(),
              caller.heedsAbsence()));
    }
    return asks.isEmpty() ? List.of() : gateway.write(asks);
  }

  /** Throws a failure that the caller is to see, after giving up what it was granted. */
  void excuse(List<Reply> replies, List<Load<K, V>> granted) {
    try {
      replies.stream()
          .map(Reply::failure)
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(outages::excuseRead);
    } catch (RedisAccessException e) {
      abandon(granted);
      throw e;
    }
  }

  boolean heldByCaller(Load<K, V> load, Reply reply) {
    return reply.status() == Status.BUSY && leases.heldByCaller(load.redisKey, reply);
  }

  /** Gives a load what Redis has granted it: the lease, a share in another's token, or nothing. */
  void entitle(Load<K, V> load, Reply reply, LoadTurn.Caller caller) {
    Snapshot snapshot = caller.snapshot();
    if (!reply.applied() && reply.status() != Status.LOADING) {
      load.basis = null;
      return;
    }
    load.basis =
        snapshot == null
            ? new Basis.ByToken(reply.stamp())
            : times.of(snapshot, load.redisKey.partition(), load.ignoredVersion != 0);
    load.lease =
        reply.applied() && caller.reason().leases() ? leases.keep(load.redisKey, reply) : null;
    load.replaces = caller.reason().replaces() && reply.notes(Reply.EXISTED);
    load.mayBeOvertaken = caller.reason().replaces() && reply.status() == Status.LOADING;
    load.expired = reply.notes(Reply.EXISTED) ? null : reply.found();
  }

  /** Gives up a lease that has served another caller's shared load. */
  void returnLease(Load<K, V> load) {
    if (load.lease != null) {
      Load<K, V> release = new Load<>(load.key, load.redisKey, 0);
      release.lease = load.lease;
      load.lease = null;
      fills.sendLater(List.of(release));
    }
  }

  /** Hands results that are on their way to Redis to those who wait for them here. */
  void share(List<Load<K, V>> loads) {
    for (Load<K, V> load : loads) {
      Encoded encoded = load.encoded;
      if (load.shared != null) {
        load.shared.finish(
            encoded == null
                ? SharedLoad.Nothing.NOT_ENCODABLE
                : new SharedLoad.RowLoaded(encoded.hasValue() ? encoded.payload() : null),
            load.stored);
      }
    }
  }

  /** Gives loads up, so that a waiter loads. This does not block. */
  void abandon(List<Load<K, V>> loads) {
    end(loads, SharedLoad.Nothing.ABANDONED);
  }

  /**
   * Ends loads that have failed, and tells whether each has an expired value instead. An interrupt
   * is the caller's own affair, so no waiter gets that failure.
   */
  boolean fail(List<Load<K, V>> loads, Throwable failure, boolean mayCover) {
    if (mayCover && failure instanceof Exception && coverWithExpired(loads)) {
      return true;
    }
    boolean interrupted =
        Thread.currentThread().isInterrupted()
            || failure instanceof InterruptedException
            || failure.getCause() instanceof InterruptedException;
    end(loads, interrupted ? SharedLoad.Nothing.ABANDONED : new SharedLoad.LoadFailed(failure));
    return false;
  }

  private void end(List<Load<K, V>> loads, SharedLoad.LoadResult result) {
    loads.forEach(load -> load.content = null);
    fills.sendLater(loads);
    for (Load<K, V> load : loads) {
      SharedLoad shared = load.shared;
      if (shared != null && result == SharedLoad.Nothing.ABANDONED) {
        // A waiter that asked before the release would share its token, and lose its own fill.
        CompletableFuture<?> unused = load.stored.thenRun(() -> shared.finish(result, load.stored));
      } else if (shared != null) {
        shared.finish(result, load.stored);
      }
    }
  }

  /** All keys must have an expired value that nothing has invalidated. */
  private boolean coverWithExpired(List<Load<K, V>> loads) {
    List<Op> releases = new ArrayList<>();
    for (Load<K, V> load : loads) {
      if (load.expired != null && load.lease != null) {
        releases.add(load.lease.release(Life.KEEP));
      } else if (load.expired != null && load.basis instanceof Basis.ByToken token) {
        releases.add(new Release(load.redisKey, token.stamp(), Life.KEEP));
      } else {
        return false;
      }
    }
    if (!gateway.write(releases).stream().allMatch(Reply::applied)) {
      return false;
    }
    loads.forEach(load -> load.value = codec.decode(load.expired));
    if (loads.stream().anyMatch(load -> load.value == null)) {
      return false;
    }
    for (Load<K, V> load : loads) {
      statistics.observer().staleServe();
      if (load.lease != null) {
        leases.forget(load.lease);
      }
      if (load.shared != null) {
        load.shared.finish(new SharedLoad.RowLoaded(Payload.of(load.expired)), CONFIRMED);
      }
    }
    return true;
  }
}
