package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.store.Channels.Acknowledgement;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.MemberOps.Nudge;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Holder;
import dev.keystamp.internal.store.op.Reply.Receipt;
import dev.keystamp.internal.transport.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * The writer's half of the near cache protocol: a write returns only when each holder has
 * acknowledged its announcement or a later one, has left, or has lost the lease it had at the
 * commit.
 */
public final class Acknowledgements {
  /** An acknowledgement is lost if it comes before the subscription, so it is asked for again. */
  private static final long NUDGE_NANOS = 50_000_000;

  private static final int REMEMBERED_HOLDERS = 4096;

  /** The member that stands in for the holders of a lost control record. */
  private static final long NAMELESS = 0;

  private record Waiter(Thread thread, Receipt receipt) {}

  private final Store store;
  private final Map<Partition, Inbox> inboxes = new ConcurrentHashMap<>();

  public Acknowledgements(Store store) {
    this.store = store;
  }

  /**
   * Waits for the holders of all these commits, side by side. An interrupt does not end the wait.
   */
  public void await(Map<Receipt, Partition> commits) {
    commits.values().forEach(partition -> inboxes.computeIfAbsent(partition, Inbox::new));
    commits.forEach(
        (receipt, partition) -> inboxes.computeIfAbsent(partition, Inbox::new).await(receipt));
  }

  public void close() {
    inboxes.values().forEach(inbox -> inbox.subscription.close());
  }

  private final class Inbox {
    private final Partition partition;
    private final Map<Long, Long> acknowledged = new ConcurrentHashMap<>();
    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private final Subscription subscription;
    private volatile boolean heard;

    Inbox(Partition partition) {
      this.partition = partition;
      this.subscription = store.channels().acknowledgements(partition, this::receive, this::lost);
    }

    private void lost() {
      heard = false;
      acknowledged.clear();
    }

    private void receive(Acknowledgement ack) {
      heard = true;
      if (acknowledged.size() > REMEMBERED_HOLDERS) {
        acknowledged.clear();
      }
      acknowledged.merge(ack.holder(), ack.sequence(), Math::max);
      long now = System.nanoTime();
      for (Waiter waiter : waiters) {
        if (nanosLeft(waiter.receipt, now) == 0) {
          LockSupport.unpark(waiter.thread);
        }
      }
    }

    private long nanosLeft(Receipt receipt, long now) {
      long left = 0;
      for (Holder holder : receipt.holders()) {
        if (acknowledged.getOrDefault(holder.id(), 0L) < receipt.sequence()) {
          left = Math.max(left, holder.deadlineNanos() - now);
        }
      }
      return left;
    }

    /**
     * Asks for acknowledgements again. A holder that is no member any more has dropped everything,
     * unless it was lost with the control record, which a nameless member shows.
     */
    private void nudge(Receipt commit) {
      Reply reply = store.write(List.of(new Nudge(partition))).get(0);
      List<Long> members = reply.receipt().holders().stream().map(Holder::id).toList();
      if (reply.failure() == null && !members.contains(NAMELESS)) {
        commit.holders().stream()
            .filter(holder -> holder.id() != NAMELESS && !members.contains(holder.id()))
            .forEach(gone -> receive(new Acknowledgement(gone.id(), commit.sequence())));
      }
    }

    void await(Receipt receipt) {
      Waiter waiter = new Waiter(Thread.currentThread(), receipt);
      waiters.add(waiter);
      boolean interrupted = false;
      long patience = NUDGE_NANOS / 2;
      long nudgeAt = System.nanoTime() + (heard ? NUDGE_NANOS : 0);
      try {
        while (true) {
          interrupted |= Thread.interrupted();
          long now = System.nanoTime();
          long left = nanosLeft(receipt, now);
          if (left == 0) {
            return;
          }
          if (now - nudgeAt < 0) {
            LockSupport.parkNanos(this, Math.min(left, nudgeAt - now));
          } else {
            if (subscription.awaitActive(Duration.ofNanos(left))) {
              nudge(receipt);
            }
            patience = Math.min(2 * patience, 8 * NUDGE_NANOS);
            nudgeAt = System.nanoTime() + patience;
          }
        }
      } finally {
        waiters.remove(waiter);
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }
}
