package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.engine.near.NearLease.Attempt;
import dev.keystamp.internal.store.layout.Format;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One state of a small world: Redis, two writers, and two holders that run the real {@link
 * NearLease}. Any step may come next, and time may pass before any, so every pause and every late
 * message is among the runs. Each writer writes once: the first the watched key, the second
 * another.
 *
 * <p>Some things are fixed at their worst case, and need no steps. An acknowledgement arrives at
 * once and a writer returns as early as it may, since a lost or late one only holds the writer
 * longer. The old value is read just before the write, and kept whatever the lease. Reads disturb
 * nobody, so one holder's read stands for all. The other holder shows only through when its
 * renewals land and when it acknowledges: it renews at any moment, and hears at once.
 */
final class LeaseWorld {
  /** A safeguard that a run can go without. */
  enum Rule {
    COUNT_THE_LEASE_FROM_THE_REQUEST,
    SEE_ALL_ANNOUNCEMENTS_BEFORE_USING_A_RENEWAL,
    START_A_TERM_AFTER_A_LOST_ANNOUNCEMENT,
    START_A_TERM_AFTER_A_LAPSE,
    STAND_IN_FOR_A_LOST_CONTROL_RECORD,
    WAIT_FOR_THE_HOLDERS
  }

  /** The bounds of a search. A tick is half a lease, counted from the reader's first renewal. */
  record Limits(int ticks, int readerRenewals, int otherRenewals) {}

  private static final int LEASE_TICKS = 2;
  private static final long TICK_NANOS = Format.NEAR_LEASE_MILLIS * 1_000_000L / LEASE_TICKS;
  private static final int READER = 0;
  private static final int OTHER = 1;
  private static final int NAMELESS = 2;
  private static final List<Field> LEASE_STATE =
      Stream.of(NearLease.class.getDeclaredFields())
          .filter(field -> !Modifier.isFinal(field.getModifiers()))
          .peek(field -> field.setAccessible(true))
          .toList();

  private record Announcement(long previous, long sequence, int writer) {}

  private record Answer(boolean wasMember, long sequence) {}

  /** A writer that waits, with each member's deadline at its commit. */
  private record Wait(long sequence, List<Integer> deadlines) {}

  private static final class Holder implements Cloneable {
    List<Object> lease = stateOf(new NearLease(() -> 0));
    long tickets = 1;
    int renewals;
    Attempt attempt;
    Answer answer;
    boolean strayRenewal;
    List<Announcement> inbox = List.of();

    /** The ticket under which it read the old value, or 0 if it does not hold that. */
    long oldCopy;

    List<Object> state() {
      return Arrays.asList(lease, tickets, renewals, attempt, answer, strayRenewal, inbox, oldCopy);
    }

    Holder copy() {
      try {
        return (Holder) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }

    NearLease open() {
      NearLease real = new NearLease(() -> ++tickets);
      try {
        for (int i = 0; i < lease.size(); i++) {
          LEASE_STATE.get(i).set(real, lease.get(i));
        }
      } catch (IllegalAccessException e) {
        throw new AssertionError(e);
      }
      return real;
    }

    void drive(Consumer<NearLease> action) {
      NearLease real = open();
      action.accept(real);
      lease = stateOf(real);
    }
  }

  private final Limits limits;
  private final Rule without;
  private final Holder[] holders;
  private int[] deadlines = new int[3];
  private int now;
  private long sequence;
  private boolean controlLost;
  private boolean secondWritten;

  /** Null until the watched key is written. */
  private Wait wait;

  LeaseWorld(Limits limits, Rule without) {
    this(limits, without, new Holder(), new Holder());
  }

  private LeaseWorld(Limits limits, Rule without, Holder... holders) {
    this.holders = holders;
    this.limits = limits;
    this.without = without;
  }

  private static List<Object> stateOf(NearLease lease) {
    List<Object> state = new ArrayList<>();
    try {
      for (Field field : LEASE_STATE) {
        state.add(field.get(lease));
      }
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
    return state;
  }

  /** The parts that tell this state from all others. */
  List<Object> parts() {
    return List.of(
        holders[READER].state(),
        holders[OTHER].state(),
        Arrays.asList(
            List.of(deadlines[READER], deadlines[OTHER], deadlines[NAMELESS]),
            now,
            sequence,
            controlLost,
            secondWritten,
            wait));
  }

  /** Whether the write of the watched key has returned. */
  boolean writeReturned() {
    return wait != null && wait.deadlines.stream().allMatch(deadline -> deadline <= now);
  }

  /** Whether a read now would be served the old value from memory. */
  boolean servesOldValue() {
    Holder reader = holders[READER];
    return reader.oldCopy != 0 && reader.open().covers(reader.oldCopy, nanos());
  }

  /** Whether the old value is gone for good: dropped, or its term has ended. */
  boolean settled() {
    Holder reader = holders[READER];
    return wait != null && (reader.oldCopy == 0 || !reader.open().holds(reader.oldCopy, 0));
  }

  private long nanos() {
    return now * TICK_NANOS;
  }

  /** Hands over each state that one step leads to, with the name of the step. */
  void steps(BiConsumer<String, LeaseWorld> next) {
    BiConsumer<String, Consumer<LeaseWorld>> step =
        (name, change) -> {
          LeaseWorld world = copy();
          change.accept(world);
          if (!world.holders[OTHER].inbox.isEmpty()) {
            world.hear(OTHER, 0);
          }
          next.accept(name, world);
        };
    if (now < limits.ticks && holders[READER].renewals > 0) {
      step.accept("half a lease passes", LeaseWorld::tick);
    }
    if (wait == null) {
      step.accept("the watched key is read and then written", LeaseWorld::readAndWrite);
    }
    if (!secondWritten) {
      step.accept("another key is written", world -> world.commit(1));
    }
    if (!controlLost) {
      step.accept("the control record is lost", LeaseWorld::loseControl);
    }
    if (holders[OTHER].renewals < limits.otherRenewals) {
      step.accept("the other holder renews", LeaseWorld::renewOther);
    }
    readerSteps(step);
  }

  private void readerSteps(BiConsumer<String, Consumer<LeaseWorld>> step) {
    Holder reader = holders[READER];
    if (reader.attempt == null && reader.renewals < limits.readerRenewals) {
      step.accept("a renewal is sent", world -> world.sendRenewal(READER));
    }
    if (reader.attempt != null && reader.answer == null) {
      step.accept("the renewal lands", world -> world.holders[READER].answer = world.enrol(READER));
      step.accept("the renewal is given up", LeaseWorld::giveUp);
    }
    if (reader.answer != null) {
      step.accept("its answer arrives", world -> world.takeAnswer(READER));
    }
    if (reader.strayRenewal) {
      step.accept("the stray renewal lands", LeaseWorld::landStray);
    }
    for (int i = 0; i < reader.inbox.size(); i++) {
      int lost = i;
      step.accept(
          lost == 0 ? "an announcement arrives" : "an announcement arrives after a lost one",
          world -> world.hear(READER, lost));
    }
  }

  private LeaseWorld copy() {
    LeaseWorld world =
        new LeaseWorld(limits, without, holders[READER].copy(), holders[OTHER].copy());
    world.deadlines = deadlines.clone();
    world.now = now;
    world.sequence = sequence;
    world.controlLost = controlLost;
    world.secondWritten = secondWritten;
    world.wait = wait;
    return world;
  }

  private void readAndWrite() {
    holders[READER].oldCopy = holders[READER].tickets;
    wait = commit(0);
  }

  private void tick() {
    now++;
    deadlines = Arrays.stream(deadlines).map(end -> end > now ? end : 0).toArray();
    if (wait != null) {
      wait =
          new Wait(wait.sequence, wait.deadlines.stream().map(end -> end > now ? end : 0).toList());
    }
  }

  /** The next script makes a new record. Its sequence is the clock, and so above the old one. */
  private void loseControl() {
    controlLost = true;
    sequence++;
    deadlines = new int[3];
    if (without != Rule.STAND_IN_FOR_A_LOST_CONTROL_RECORD) {
      deadlines[NAMELESS] = now + LEASE_TICKS;
    }
  }

  private Wait commit(int writer) {
    secondWritten |= writer == 1;
    if (Arrays.stream(deadlines).anyMatch(deadline -> deadline > now)) {
      Announcement message = new Announcement(sequence, ++sequence, writer);
      for (Holder holder : holders) {
        holder.inbox = Stream.concat(holder.inbox.stream(), Stream.of(message)).toList();
      }
    }
    boolean waits = without != Rule.WAIT_FOR_THE_HOLDERS;
    return new Wait(
        sequence, Arrays.stream(deadlines).mapToObj(end -> waits && end > now ? end : 0).toList());
  }

  private Answer enrol(int who) {
    boolean wasMember = deadlines[who] > now;
    deadlines[who] = now + LEASE_TICKS;
    return new Answer(wasMember, sequence);
  }

  private void sendRenewal(int who) {
    Holder holder = holders[who];
    holder.renewals++;
    holder.drive(
        lease -> {
          if (lease.health(nanos()) != NearLease.Health.FINE) {
            lease.lost();
          }
          holder.attempt = lease.begin(nanos());
        });
  }

  /** A rule is taken away by telling the lease what would satisfy it. */
  private void takeAnswer(int who) {
    Holder holder = holders[who];
    Attempt sent = holder.attempt;
    Attempt attempt =
        without == Rule.COUNT_THE_LEASE_FROM_THE_REQUEST
            ? new Attempt(nanos(), sent.seen(), sent.losses())
            : sent;
    long announced =
        without == Rule.SEE_ALL_ANNOUNCEMENTS_BEFORE_USING_A_RENEWAL
            ? sent.seen()
            : holder.answer.sequence;
    long arrival = without == Rule.START_A_TERM_AFTER_A_LAPSE ? sent.sentAt() : nanos();
    holder.drive(lease -> lease.renewed(attempt, holder.answer.wasMember, announced, arrival));
    holder.attempt = null;
    holder.answer = null;
  }

  private void renewOther() {
    sendRenewal(OTHER);
    holders[OTHER].answer = enrol(OTHER);
    takeAnswer(OTHER);
  }

  private void giveUp() {
    holders[READER].strayRenewal = true;
    holders[READER].attempt = null;
  }

  private void landStray() {
    holders[READER].strayRenewal = false;
    enrol(READER);
  }

  /** The acknowledgement counts for all before it, whoever wrote: two threads share an inbox. */
  private void hear(int who, int lost) {
    Holder holder = holders[who];
    Announcement message = holder.inbox.get(lost);
    holder.inbox = List.copyOf(holder.inbox.subList(lost + 1, holder.inbox.size()));
    if (message.writer == 0) {
      holder.oldCopy = 0;
    }
    holder.drive(
        lease -> {
          Attempt probe = lease.begin(0);
          boolean blind = without == Rule.START_A_TERM_AFTER_A_LOST_ANNOUNCEMENT && probe != null;
          lease.announced(blind ? probe.seen() : message.previous, message.sequence);
        });
    if (wait != null && message.sequence >= wait.sequence) {
      List<Integer> left = new ArrayList<>(wait.deadlines);
      left.set(who, 0);
      wait = new Wait(wait.sequence, left);
    }
  }
}
