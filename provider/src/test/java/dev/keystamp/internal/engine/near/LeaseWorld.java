package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.store.layout.Format;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One state of a small world: Redis, writers, and a holder that runs the real {@link NodeLease} and
 * {@link MembershipTerm}. Any step may come next, and time may pass before any, so every pause and
 * every late message is among the runs. The watched key is written once, and so is another.
 *
 * <p>Some things are fixed at their worst case, and need no steps. An acknowledgement arrives at
 * once and a writer returns as early as it may, since a lost or late one only holds the writer
 * longer. What one writer learns of the lease, all know. The old value is read just before the
 * write, and kept whatever the lease.
 */
final class LeaseWorld implements Cloneable {
  /** What can go wrong beside pauses and delays, each at most once in a run. */
  enum Fault {
    LOST_CONTROL_RECORD,
    LOST_LEASE_RECORD,
    LOST_ANNOUNCEMENT,
    /** Writers cannot look at the lease, and so return a lease after their commit. */
    UNREACHABLE_LEASE_RECORD,
    /** Writers may drop the holder at any time. */
    IMPATIENT_WRITERS,
    /**
     * Time passes in halves of a membership, and a request to join may land after it was given up.
     */
    LONG_PAUSES
  }

  /** A safeguard that a run can go without, and the fault that it is for. */
  enum Rule {
    WAIT_FOR_THE_HOLDERS,
    COUNT_THE_LEASE_FROM_THE_REQUEST,
    MARK_A_LEASE_THAT_HAS_LAPSED,
    WAIT_OUT_A_DROPPED_LEASE(Fault.IMPATIENT_WRITERS),
    WAIT_OUT_A_MISSING_LEASE(Fault.LOST_LEASE_RECORD),
    PING_BEFORE_USING_A_RENEWAL(Fault.UNREACHABLE_LEASE_RECORD),
    END_THE_TERM_AT_A_GAP(Fault.LOST_ANNOUNCEMENT),
    ANNOUNCE_A_LOST_CONTROL_RECORD(Fault.LOST_CONTROL_RECORD),
    STAND_IN_FOR_LOST_MEMBERS(Fault.LOST_CONTROL_RECORD),
    COUNT_THE_MEMBERSHIP_FROM_THE_REQUEST(Fault.LONG_PAUSES),
    START_A_TERM_AFTER_THE_MEMBERSHIP_RAN_OUT(Fault.LONG_PAUSES);

    final Set<Fault> faults;

    Rule(Fault... faults) {
      this.faults = Set.of(faults);
    }
  }

  /** The bounds of a search. A tick is half a lease, or half a membership. */
  record Limits(int ticks, int renewals, int joins, Set<Fault> faults) {}

  private static final long LEASE_ID = 1;
  private static final long LEASE = Format.NEAR_LEASE_MILLIS * 1_000_000L;
  private static final long MEMBERSHIP = Format.NEAR_MEMBERSHIP_MILLIS * 1_000_000L;
  private static final long NEVER = Long.MAX_VALUE;
  private static final Map<Class<?>, List<Field>> STATE = new ConcurrentHashMap<>();

  private enum Stored {
    OPEN,
    MARKED,
    MISSING
  }

  private enum About {
    WATCHED_KEY,
    OTHER_KEY,
    LOST_MEMBERS,
    PONG
  }

  private record Message(About about, long previous, long sequence) {}

  private enum Renewal {
    NONE,
    SENT,
    GRANTED,
    REFUSED,
    PINGED
  }

  private record Answer(boolean wasMember, long sequence) {}

  /** The watched write, with the times until which it waits for the holder and for the nameless. */
  private record Wait(long sequence, long holderUntil, long namelessUntil) {}

  private final Limits limits;
  private final Rule without;
  private long now;
  private int ticks;

  // Redis
  private long sequence;
  private long memberUntil;
  private long namelessUntil;
  private Stored record = Stored.OPEN;
  private long recordUntil = LEASE;
  private boolean controlLost;

  // The writers
  private Wait wait;
  private boolean otherWritten;
  private long leaseOverAt = NEVER;

  // The holder
  private List<Object> leaseState;
  private List<Object> termState = stateOf(new MembershipTerm(() -> 0));
  private long tickets = 1;
  private List<Message> inbox = List.of();
  private boolean messageLost;
  private int renewals;
  private Renewal renewal = Renewal.NONE;
  private long renewalAskedAt;
  private int joins;
  private MembershipTerm.JoinAttempt attempt;
  private Answer answer;
  private boolean strayJoin;

  /** The ticket under which it read the old value, or 0 if it does not hold that. */
  private long oldCopy;

  // The real objects, which each step rebuilds from their state
  private NodeLease lease;
  private MembershipTerm term;

  LeaseWorld(Limits limits, Rule without) {
    this.limits = limits;
    this.without = without;
    NodeLease opened = new NodeLease();
    opened.opened(LEASE_ID, 0);
    leaseState = stateOf(opened);
  }

  /** What tells this state from all others. */
  List<Object> identity() {
    return Arrays.asList(
        List.of(now, sequence, memberUntil, namelessUntil, record, recordUntil, controlLost),
        List.of(otherWritten, leaseOverAt, tickets, messageLost, strayJoin, oldCopy),
        List.of(renewals, renewal, renewalAskedAt, joins),
        wait,
        leaseState,
        termState,
        inbox,
        attempt,
        answer);
  }

  boolean writeReturned() {
    return wait != null
        && Math.min(wait.holderUntil, leaseOverAt) <= now
        && wait.namelessUntil <= now;
  }

  /** Whether a read now would be served the old value from memory. */
  boolean servesOldValue() {
    return oldCopy != 0 && term.serves(oldCopy, now, lease);
  }

  /** Whether the old value is gone for good: dropped, or its term has ended. */
  boolean settled() {
    return wait != null && (oldCopy == 0 || !term.keeps(oldCopy, 0, lease));
  }

  /** Hands over each state that one step leads to, with the name of the step. */
  void steps(BiConsumer<String, LeaseWorld> next) {
    BiConsumer<String, Consumer<LeaseWorld>> step =
        (name, change) -> {
          LeaseWorld world = copy();
          change.accept(world);
          world.leaseState = stateOf(world.lease);
          world.termState = stateOf(world.term);
          next.accept(name, world);
        };
    if (ticks < limits.ticks) {
      step.accept("time passes", LeaseWorld::tick);
    }
    if (may(Fault.LOST_CONTROL_RECORD) && !controlLost) {
      step.accept("the control record is lost", LeaseWorld::loseControl);
    }
    if (may(Fault.LOST_LEASE_RECORD) && record != Stored.MISSING) {
      step.accept("the lease's record is lost", world -> world.record = Stored.MISSING);
    }
    writerSteps(step);
    leaseSteps(step);
    membershipSteps(step);
  }

  private boolean may(Fault fault) {
    return limits.faults.contains(fault);
  }

  private void tick() {
    ticks++;
    now += (may(Fault.LONG_PAUSES) ? MEMBERSHIP : LEASE) / 2;
  }

  /** The next script makes a new record. Its sequence is the clock, and so above the old one. */
  private void loseControl() {
    controlLost = true;
    sequence++;
    memberUntil = 0;
    namelessUntil = without == Rule.STAND_IN_FOR_LOST_MEMBERS ? 0 : now + LEASE;
    if (without != Rule.ANNOUNCE_A_LOST_CONTROL_RECORD) {
      publish(new Message(About.LOST_MEMBERS, sequence, ++sequence));
    }
  }

  private void publish(Message message) {
    inbox = Stream.concat(inbox.stream(), Stream.of(message)).toList();
  }

  private void writerSteps(BiConsumer<String, Consumer<LeaseWorld>> step) {
    if (wait == null) {
      step.accept("the watched key is read and then written", LeaseWorld::readAndWrite);
    } else if (wait.holderUntil > now && memberUntil <= now && namelessUntil <= now) {
      step.accept("the writer finds that the holder has gone", LeaseWorld::releaseWriter);
    }
    if (!otherWritten && may(Fault.LOST_ANNOUNCEMENT)) {
      step.accept("another key is written", LeaseWorld::writeOther);
    }
    if (leaseOverAt == NEVER && (record != Stored.OPEN || recordUntil <= now)) {
      step.accept("a writer looks at the lease", LeaseWorld::inspect);
    } else if (leaseOverAt == NEVER && may(Fault.IMPATIENT_WRITERS)) {
      step.accept("a writer drops the holder", LeaseWorld::drop);
    }
    if (leaseOverAt <= now && memberUntil > now) {
      step.accept("a writer removes the member", world -> world.memberUntil = 0);
    }
  }

  private void readAndWrite() {
    oldCopy = tickets;
    commit(About.WATCHED_KEY);
    long holderUntil =
        may(Fault.UNREACHABLE_LEASE_RECORD) ? Math.min(memberUntil, now + LEASE) : memberUntil;
    wait =
        without == Rule.WAIT_FOR_THE_HOLDERS
            ? new Wait(sequence, 0, 0)
            : new Wait(sequence, holderUntil, namelessUntil);
  }

  private void writeOther() {
    otherWritten = true;
    commit(About.OTHER_KEY);
  }

  private void commit(About key) {
    if (memberUntil > now || namelessUntil > now) {
      publish(new Message(key, sequence, ++sequence));
    }
  }

  private void releaseWriter() {
    wait = new Wait(wait.sequence, 0, wait.namelessUntil);
  }

  private void inspect() {
    if (record == Stored.MISSING) {
      leaseOverAt = without == Rule.WAIT_OUT_A_MISSING_LEASE ? now : now + LEASE;
    } else {
      record = without == Rule.MARK_A_LEASE_THAT_HAS_LAPSED ? record : Stored.MARKED;
      leaseOverAt = recordUntil;
    }
  }

  private void drop() {
    record = Stored.MARKED;
    leaseOverAt = without == Rule.WAIT_OUT_A_DROPPED_LEASE ? now : recordUntil;
  }

  private void leaseSteps(BiConsumer<String, Consumer<LeaseWorld>> step) {
    switch (renewal) {
      case NONE -> {
        if (renewals < limits.renewals) {
          step.accept("a renewal is sent", LeaseWorld::sendRenewal);
        }
      }
      case SENT -> step.accept("the renewal lands", LeaseWorld::landRenewal);
      case GRANTED -> step.accept("its answer arrives, and a ping lands", LeaseWorld::ping);
      case REFUSED -> step.accept("its refusal arrives", world -> world.lease.end(LEASE_ID));
      case PINGED -> {}
    }
  }

  private void sendRenewal() {
    renewals++;
    renewal = Renewal.SENT;
    renewalAskedAt = now;
  }

  private void landRenewal() {
    renewal = record == Stored.OPEN ? Renewal.GRANTED : Renewal.REFUSED;
    recordUntil = record == Stored.OPEN ? now + LEASE : recordUntil;
  }

  private void ping() {
    renewal = Renewal.PINGED;
    if (without == Rule.PING_BEFORE_USING_A_RENEWAL) {
      useRenewal();
    } else {
      publish(new Message(About.PONG, 0, 0));
    }
  }

  private void useRenewal() {
    lease.renewed(
        LEASE_ID, without == Rule.COUNT_THE_LEASE_FROM_THE_REQUEST ? now : renewalAskedAt);
    renewal = Renewal.NONE;
    renewalAskedAt = 0;
  }

  private void membershipSteps(BiConsumer<String, Consumer<LeaseWorld>> step) {
    if (attempt == null && joins < limits.joins) {
      step.accept("a request to join is sent", LeaseWorld::sendJoin);
    } else if (attempt != null && answer == null) {
      step.accept("the request lands", world -> world.answer = world.enrol());
      if (may(Fault.LONG_PAUSES)) {
        step.accept("the request is given up", LeaseWorld::giveUp);
      }
    } else if (answer != null) {
      step.accept("the answer to the request arrives", LeaseWorld::takeAnswer);
    }
    if (strayJoin) {
      step.accept("the stray request lands", LeaseWorld::landStray);
    }
    if (!inbox.isEmpty()) {
      step.accept("a message arrives", LeaseWorld::hear);
      if (may(Fault.LOST_ANNOUNCEMENT) && !messageLost && inbox.get(0).about != About.PONG) {
        step.accept("an announcement is lost", LeaseWorld::loseMessage);
      }
    }
  }

  private void sendJoin() {
    joins++;
    attempt = term.begin(LEASE_ID, now);
  }

  private Answer enrol() {
    boolean wasMember = memberUntil > now;
    memberUntil = now + MEMBERSHIP;
    return new Answer(wasMember, sequence);
  }

  private void giveUp() {
    strayJoin = true;
    attempt = null;
  }

  private void landStray() {
    strayJoin = false;
    enrol();
  }

  /** A rule is taken away by telling the term what would satisfy it. */
  private void takeAnswer() {
    MembershipTerm.JoinAttempt told =
        without == Rule.COUNT_THE_MEMBERSHIP_FROM_THE_REQUEST
            ? new MembershipTerm.JoinAttempt(LEASE_ID, now, attempt.breaks())
            : attempt;
    long arrival =
        without == Rule.START_A_TERM_AFTER_THE_MEMBERSHIP_RAN_OUT ? attempt.askedAt() : now;
    term.joined(told, answer.wasMember, answer.sequence, arrival);
    attempt = null;
    answer = null;
  }

  private Message takeMessage() {
    Message first = inbox.get(0);
    inbox = List.copyOf(inbox.subList(1, inbox.size()));
    return first;
  }

  private void loseMessage() {
    messageLost = true;
    takeMessage();
  }

  /** The acknowledgement counts for all before it, whoever wrote: two threads share an inbox. */
  private void hear() {
    Message message = takeMessage();
    if (message.about == About.PONG) {
      useRenewal();
      return;
    }
    boolean gap = !term.follows(message.previous, message.sequence);
    if (message.about == About.LOST_MEMBERS || (gap && without != Rule.END_THE_TERM_AT_A_GAP)) {
      term.end();
    }
    oldCopy = message.about == About.WATCHED_KEY ? 0 : oldCopy;
    if (wait != null && message.sequence >= wait.sequence) {
      releaseWriter();
    }
  }

  private LeaseWorld copy() {
    try {
      LeaseWorld world = (LeaseWorld) clone();
      world.lease = restore(new NodeLease(), leaseState);
      world.term = restore(new MembershipTerm(() -> ++world.tickets), termState);
      return world;
    } catch (ReflectiveOperationException | CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  private static List<Field> fieldsOf(Object real) {
    return STATE.computeIfAbsent(
        real.getClass(),
        type ->
            Stream.of(type.getDeclaredFields())
                .filter(field -> !Modifier.isFinal(field.getModifiers()))
                .peek(field -> field.setAccessible(true))
                .toList());
  }

  private static List<Object> stateOf(Object real) {
    List<Object> state = new ArrayList<>();
    try {
      for (Field field : fieldsOf(real)) {
        state.add(field.get(real));
      }
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
    return state;
  }

  private static <T> T restore(T real, List<Object> state) throws IllegalAccessException {
    for (int i = 0; i < state.size(); i++) {
      fieldsOf(real).get(i).set(real, state.get(i));
    }
    return real;
  }
}
