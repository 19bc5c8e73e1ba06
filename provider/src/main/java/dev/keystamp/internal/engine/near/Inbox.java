package dev.keystamp.internal.engine.near;

import dev.keystamp.internal.store.Channels;
import dev.keystamp.internal.store.Channels.Acknowledgement;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.transport.Subscription;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Where the holders of one partition acknowledge one cache's announcements. */
final class Inbox {
  private static final int REMEMBERED_HOLDERS = 4096;

  /** Waits for a holder to acknowledge an announcement, or a later one. */
  interface Expectation {
    long holder();

    long sequence();

    /** May be called more than once, on any thread, and must not block. */
    void met();
  }

  final Partition partition;
  final Subscription subscription;

  /** An acknowledgement can overtake the reply to its commit, so the latest ones are kept. */
  private final Map<Long, Long> acknowledged = new ConcurrentHashMap<>();

  private final Queue<Expectation> expected = new ConcurrentLinkedQueue<>();
  private volatile boolean proven;

  Inbox(Partition partition, Channels channels) {
    this.partition = partition;
    this.subscription = channels.acknowledgements(partition, this::receive, this::lost);
  }

  /** Whether an acknowledgement has come through the present subscription. */
  boolean proven() {
    return proven;
  }

  void expect(Expectation expectation) {
    expected.add(expectation);
    if (acknowledged.getOrDefault(expectation.holder(), 0L) >= expectation.sequence()) {
      expectation.met();
    }
  }

  void withdraw(Expectation expectation) {
    expected.remove(expectation);
  }

  private void lost() {
    proven = false;
    acknowledged.clear();
  }

  private void receive(Acknowledgement ack) {
    proven = true;
    if (acknowledged.size() > REMEMBERED_HOLDERS) {
      acknowledged.clear();
    }
    acknowledged.merge(ack.holder(), ack.sequence(), Math::max);
    for (Expectation expectation : expected) {
      if (expectation.holder() == ack.holder() && expectation.sequence() <= ack.sequence()) {
        expectation.met();
      }
    }
  }
}
