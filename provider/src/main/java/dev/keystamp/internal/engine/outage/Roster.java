package dev.keystamp.internal.engine.outage;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.RosterStore;
import dev.keystamp.internal.store.RosterStore.Roll;
import dev.keystamp.internal.store.RosterStore.RosterState;
import dev.keystamp.internal.store.history.Histories;
import dev.keystamp.internal.transport.Contact;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One manager's part in the roster, by which invalidations do not die with their JVM. */
public final class Roster {
  private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

  /** Also how often the transport asks each master. */
  private static final Duration BEAT = Duration.ofMillis(250);

  private static final Duration RENEWAL = Duration.ofSeconds(10);
  private static final Duration FORGET_AFTER = RENEWAL.multipliedBy(6);

  /** While writes go on failing, roll calls come no more often. */
  private static final Duration BETWEEN_CALLS = Duration.ofSeconds(2);

  /**
   * Invalidations were found to have died: at this time of Redis, and no later than this moment.
   */
  record Loss(long serverTime, long moment) {}

  /** A roll call of this manager's: when it was placed, and its time in Redis. */
  private record RollCall(long moment, long serverTime) {}

  private final long id;
  private final RosterStore store;
  private final Transport transport;
  private final Histories histories;
  private final MonotonicClock clock;
  private final long quietNanos;
  private final PeriodicTask beats;
  private final Set<Repairs> caches = ConcurrentHashMap.newKeySet();
  private final List<Runnable> whenAttending = new CopyOnWriteArrayList<>();
  private final List<Runnable> afterTrouble = new CopyOnWriteArrayList<>();

  /** Held while it talks to Redis. It guards the fields that are not volatile. */
  private final ReentrantLock talking = new ReentrantLock();

  private RollCall lastCall;
  private boolean waiting;
  private long renewedAt;
  private long hurriedAt;
  private long seen;
  private long checkedIn;
  private boolean closed;

  private volatile boolean attending;
  private volatile boolean joined;
  private volatile boolean writeFailed;
  private volatile boolean gaveUp;
  private volatile @Nullable Loss loss;

  /** The roll call that was open when this manager joined, until it is answered; otherwise 0. */
  private volatile long joinedDuring;

  /** All members have checked in since this moment, or their loss is known. */
  private volatile long accountedFor;

  /** Does nothing until a cache is used. */
  public Roster(
      long id,
      RosterStore store,
      Transport transport,
      Histories histories,
      Scheduler scheduler,
      Duration timeout) {
    this.id = id;
    this.store = store;
    this.transport = transport;
    this.histories = histories;
    this.clock = scheduler.clock();
    this.quietNanos = BEAT.plus(timeout.dividedBy(2)).toNanos();
    this.beats = scheduler.every(BEAT, Lane.RENEWALS, this::beat);
    this.accountedFor = clock.nanos();
    this.lastCall = new RollCall(accountedFor, 0);
    this.hurriedAt = accountedFor;
  }

  /** Whether this manager has put itself on the roster. */
  public boolean joined() {
    return joined;
  }

  /**
   * Adds work that restores what Redis may have lost, such as holds. It runs after this manager has
   * lived through an outage or a failover, and before it answers another's roll call.
   */
  public void afterTrouble(Runnable work) {
    afterTrouble.add(work);
  }

  /** Adds work that begins with this manager's part in the roster. */
  public void whenAttending(Runnable work) {
    whenAttending.add(work);
  }

  void add(Repairs cache) {
    caches.add(cache);
  }

  /** Takes a closed cache off, and notes whether it has given up invalidations. */
  void remove(Repairs cache, boolean inDebt) {
    caches.remove(cache);
    if (inDebt) {
      gaveUp = true;
    }
  }

  /** Joins before the first use of a cache, which may then owe, or be owed, an invalidation. */
  void attend() {
    if (!attending) {
      talking.lock();
      try {
        if (!attending) {
          talk(false);
          attending = true;
          whenAttending.forEach(Runnable::run);
          beats.start();
        }
      } finally {
        talking.unlock();
      }
    }
  }

  /** Notes that a write has failed for want of Redis. Other JVMs' writes may have failed too. */
  void noteFailedWrite() {
    writeFailed = true;
    beats.start();
  }

  @Nullable Loss loss() {
    return loss;
  }

  /**
   * Whether a loaded entry may be one that another JVM could not invalidate.
   *
   * @param lostAt when the history was found to have ended in which its partition was last used
   */
  boolean doubts(int slot, long lostAt) {
    Contact contact = transport.contactWith(slot);
    long since = accountedFor;
    return contact.unheardSince(clock.nanos() - quietNanos)
        || contact.silenceEndedAfter(since)
        || lostAt - since > 0
        || joinedDuring != 0;
  }

  /** Calls the roll on a reader's thread, which ends the doubts of a manager that is alone. */
  void hurry() {
    if (!talking.isHeldByCurrentThread() && !transport.writesRefused() && talking.tryLock()) {
      try {
        if (troubledSince(lastCall.moment) && clock.nanos() - hurriedAt > BEAT.toNanos()) {
          boolean reached = talk(false);
          hurriedAt = reached ? hurriedAt : clock.nanos();
        }
      } finally {
        talking.unlock();
      }
    }
  }

  private void beat() {
    if (histories.takeStir() && !catchUp()) {
      histories.stir();
    }
    talking.lock();
    try {
      talk(true);
    } finally {
      talking.unlock();
    }
  }

  private boolean catchUp() {
    return caches.stream().map(Repairs::catchUp).reduce(true, Boolean::logicalAnd);
  }

  /** Tells whether Redis did all that was asked. Only the background takes the time to pay. */
  private boolean talk(boolean answers) {
    if (closed) {
      return false;
    }
    try {
      RosterState state = store.state().orElse(null);
      noteLoss(state);
      if (!joined || state == null) {
        state = take(store.checkIn(id, checkedIn, RosterStore.LONG_GONE));
        joinedDuring = !joined && state.open() ? state.called() : joinedDuring;
        joined = true;
        renewedAt = clock.nanos();
      }
      if (gaveUp) {
        confess();
      }
      if (callDue()) {
        state = callRoll();
      }
      if (answers
          && (state.open()
              || waiting
              || joinedDuring != 0
              || clock.nanos() - renewedAt > RENEWAL.toNanos())) {
        checkIn(state);
      }
      return true;
    } catch (RedisAccessException e) {
      writeFailed = true;
      return false;
    }
  }

  private boolean callDue() {
    return troubledSince(lastCall.moment)
        || (writeFailed && clock.nanos() - lastCall.moment > BETWEEN_CALLS.toNanos());
  }

  private boolean troubledSince(long moment) {
    return histories.lastLoss() - moment > 0
        || transport.masters().stream()
            .anyMatch(slot -> transport.contactWith(slot).silenceEndedAfter(moment));
  }

  private RosterState callRoll() {
    long moment = clock.nanos();
    if (attending && troubledSince(lastCall.moment)) {
      afterTrouble.forEach(Runnable::run);
    }
    writeFailed = false;
    Roll roll = store.callRoll(id);
    lastCall = new RollCall(moment, roll.state().called());
    waiting = true;
    return take(roll);
  }

  /**
   * A member checks in for a time that it saw before it paid, and not for the time at which Redis
   * runs the script:
   *
   * <ol>
   *   <li>Redis freezes, with A's check-in in its socket.
   *   <li>A fails to invalidate, and ends.
   *   <li>Redis thaws, takes B's roll call, and then runs A's check-in.
   * </ol>
   */
  private void checkIn(RosterState state) {
    long upTo = Math.max(seen, state.called());
    if (state.open() && state.called() > checkedIn) {
      catchUp();
      caches.forEach(Repairs::payAll);
      afterTrouble.forEach(Runnable::run);
    }
    // A member that is silent while some master is away may have died owing to that one.
    boolean calm = !waiting && !writeFailed && !transport.breakerOpen();
    take(store.checkIn(id, upTo, calm ? FORGET_AFTER : RosterStore.LONG_GONE));
    checkedIn = upTo;
    renewedAt = clock.nanos();
  }

  private void confess() {
    gaveUp = false;
    try {
      take(store.confess(id));
    } catch (RedisAccessException e) {
      gaveUp = true;
      throw e;
    }
  }

  private RosterState take(Roll roll) {
    seen = roll.now();
    // The loss goes first: a reader that finds the doubt ended must find the debt.
    noteLoss(roll.state());
    if (waiting && (roll.othersCheckedIn() >= lastCall.serverTime || !roll.state().open())) {
      waiting = false;
      accountedFor = lastCall.moment;
    }
    if (roll.othersCheckedIn() >= joinedDuring || !roll.state().open()) {
      joinedDuring = 0;
    }
    return roll.state();
  }

  private void noteLoss(@Nullable RosterState state) {
    Loss known = loss;
    if (state == null || state.lost() == 0 || (known != null && known.serverTime == state.lost())) {
      return;
    }
    long age = Math.max(0, store.time() - state.lost());
    loss = new Loss(state.lost(), clock.nanos() - age * 1000);
    if (joined) {
      LOG.warn(
          "A JVM has gone while Redis was away, and may have owed invalidations. Entries that were"
              + " loaded before now are dropped.");
    }
    caches.forEach(Repairs::heedLoss);
  }

  /** Leaves the roster. With invalidations given up and Redis away, it stays, to be missed. */
  public void close() {
    beats.close();
    talking.lock();
    try {
      closed = true;
      if (gaveUp) {
        store.confess(id);
      }
      if (attending || joined || gaveUp) {
        store.leave(id);
      }
    } catch (RedisAccessException e) {
      LOG.debug("Could not leave the roster", e);
    } finally {
      talking.unlock();
    }
  }
}
