package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.near.OtherLeases.Known;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Format;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.MemberOps.JoinLeased;
import dev.keystamp.internal.store.op.MemberOps.Nudge;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Holder;
import dev.keystamp.internal.store.op.Reply.Receipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The writer's half of the protocol: waits until no other holder can serve what was replaced. */
public final class Acknowledgements {
  private static final long LEASE_NANOS = TimeUnit.MILLISECONDS.toNanos(Format.NEAR_LEASE_MILLIS);
  private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** The member that stands in for the holders of a lost control record. */
  private static final long NAMELESS = 0;

  private final String cache;
  private final Store store;
  private final OtherLeases leases;
  private final Statistics statistics;
  private final MonotonicClock clock;
  private final Map<Partition, Inbox> inboxes = new ConcurrentHashMap<>();

  public Acknowledgements(
      String cache, Store store, NearLeases leases, Statistics statistics, MonotonicClock clock) {
    this.cache = cache;
    this.store = store;
    this.leases = leases.others();
    this.statistics = statistics;
    this.clock = clock;
  }

  /** Waits for the holders of all these commits, side by side. An interrupt does not end that. */
  public void await(Map<Receipt, Partition> commits) {
    AcknowledgementWait wait = new AcknowledgementWait();
    try {
      commits.forEach(wait::add);
      wait.run();
    } finally {
      wait.answers.forEach(answer -> answer.inbox.withdraw(answer));
    }
    wait.conclude();
  }

  public void close() {
    inboxes.values().forEach(inbox -> inbox.subscription.close());
  }

  /** One write's wait. */
  private final class AcknowledgementWait {
    private final Thread writer = Thread.currentThread();
    private final long began = clock.nanos();
    private final List<DueAcknowledgement> answers = new CopyOnWriteArrayList<>();

    void add(Receipt receipt, Partition partition) {
      Inbox inbox = inboxes.computeIfAbsent(partition, any -> new Inbox(any, store.channels()));
      List<DueAcknowledgement> more = new ArrayList<>(receipt.holders().size());
      receipt
          .holders()
          .forEach(holder -> more.add(new DueAcknowledgement(inbox, holder, receipt.sequence())));
      answers.addAll(more);
      more.forEach(inbox::expect);
    }

    void run() {
      boolean interrupted = false;
      long pause = FIRST_PAUSE_NANOS;
      long askAt = answers.stream().allMatch(DueAcknowledgement::familiar) ? began + pause : began;
      for (List<DueAcknowledgement> missing = missing(); !missing.isEmpty(); missing = missing()) {
        interrupted |= Thread.interrupted();
        if (clock.nanos() - askAt >= 0) {
          nudge(missing);
          inspect(missing());
          askAt = nextAsk(pause);
          pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS);
        } else {
          long now = clock.nanos();
          long nap = askAt - now;
          for (DueAcknowledgement answer : missing) {
            nap = Math.min(nap, answer.deadline - now);
          }
          LockSupport.parkNanos(this, nap);
        }
      }
      if (interrupted) {
        writer.interrupt();
      }
    }

    private List<DueAcknowledgement> missing() {
      long now = clock.nanos();
      List<DueAcknowledgement> missing = new ArrayList<>(answers.size());
      for (DueAcknowledgement answer : answers) {
        if (!answer.settledAt(now)) {
          missing.add(answer);
        }
      }
      return missing;
    }

    /** After the pause, or sooner if a lease may have ended by then. */
    private long nextAsk(long pause) {
      long now = clock.nanos();
      long nap = pause;
      for (Known lease : leasesOf(missing())) {
        nap = lease.deadline() - now > 0 ? Math.min(nap, lease.deadline() - now) : nap;
      }
      return now + nap;
    }

    /**
     * Asks for acknowledgements again, since one is lost if it comes before the subscription. A
     * holder that is no member any more has stopped serving, unless it was lost with the control
     * record, which a nameless member shows.
     */
    private void nudge(List<DueAcknowledgement> missing) {
      List<Inbox> asked = missing.stream().map(answer -> answer.inbox).distinct().toList();
      long deadline = clock.nanos() + FIRST_PAUSE_NANOS;
      for (Inbox inbox : asked) {
        inbox.subscription.awaitActive(Duration.ofNanos(deadline - clock.nanos()));
      }
      List<Reply> replies =
          store.write(asked.stream().map(inbox -> new Nudge(inbox.partition)).toList());
      for (DueAcknowledgement answer : missing) {
        Reply reply = replies.get(asked.indexOf(answer.inbox));
        if (reply.failure() == null
            && reply.receipt().holders().stream()
                .noneMatch(member -> member.id() == NAMELESS || member.id() == answer.holder())) {
          answer.met();
        }
      }
    }

    private void inspect(List<DueAcknowledgement> missing) {
      // A writer that cannot hear has to end the lease too, or it would wait for ever.
      boolean drop = clock.nanos() - began >= LEASE_NANOS;
      List<Known> unreachable = leases.inspect(leasesOf(missing), drop, cache);
      for (DueAcknowledgement answer : missing) {
        if (unreachable.contains(answer.lease) && answer.deadline - began > LEASE_NANOS) {
          answer.deadline = began + LEASE_NANOS;
        }
      }
    }

    private List<Known> leasesOf(List<DueAcknowledgement> some) {
      return some.stream().map(answer -> answer.lease).filter(Objects::nonNull).distinct().toList();
    }

    /** Removes the members whose lease is over, drops the slow ones, and reports the slowest. */
    void conclude() {
      long now = clock.nanos();
      List<Op> removals = new ArrayList<>(0);
      List<Known> slow = new ArrayList<>(0);
      List<Known> strangers = new ArrayList<>(0);
      DueAcknowledgement slowest = answers.get(0);
      for (DueAcknowledgement answer : answers) {
        Known lease = answer.lease;
        if (lease != null && lease.overAt(now)) {
          removals.add(new JoinLeased(answer.inbox.partition, answer.holder(), lease.id, 0, 0));
        } else if (lease != null && lease.keepsSlowing(began, answer.endedAt)) {
          slow.add(lease);
        } else if (lease != null && !lease.inspected() && !strangers.contains(lease)) {
          strangers.add(lease);
        }
        slowest = answer.endedAt - slowest.endedAt > 0 ? answer : slowest;
      }
      store.write(removals);
      leases.inspect(slow, true, cache);
      leases.inspect(strangers, false, cache);
      String name = slowest.lease == null ? OtherLeases.UNKNOWN_OWNER : slowest.lease.owner();
      statistics.observer().waitedForNearCaches(name, now - began);
    }

    /** What one holder owes for one commit. */
    private final class DueAcknowledgement implements Inbox.Expectation {
      final Inbox inbox;
      final @Nullable Known lease;
      private final long holder;
      private final long sequence;

      /** When the holder has stopped serving for certain, even if its lease is never marked. */
      long deadline;

      volatile long endedAt;
      private volatile boolean ended;

      DueAcknowledgement(Inbox inbox, Holder member, long sequence) {
        this.inbox = inbox;
        this.holder = member.id();
        this.lease = member.lease() == NodeLease.NONE ? null : leases.of(member.lease());
        this.deadline = member.deadlineNanos();
        this.sequence = sequence;
      }

      @Override
      public long holder() {
        return holder;
      }

      @Override
      public long sequence() {
        return sequence;
      }

      /** Whether there is reason to expect it soon. */
      boolean familiar() {
        return inbox.proven() && (lease == null || lease.inspected());
      }

      boolean settledAt(long now) {
        if (now - deadline >= 0 || (lease != null && lease.overAt(now))) {
          end(now);
        }
        return ended;
      }

      @Override
      public void met() {
        end(clock.nanos());
        for (DueAcknowledgement other : answers) {
          if (!other.ended) {
            return;
          }
        }
        LockSupport.unpark(writer);
      }

      private void end(long now) {
        if (!ended) {
          endedAt = now;
          ended = true;
        }
      }
    }
  }
}
