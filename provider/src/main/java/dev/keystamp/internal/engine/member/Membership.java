package dev.keystamp.internal.engine.member;

import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.transport.Subscription;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One cache's place in one partition: a subscription, and an entry in the control record. */
public abstract class Membership {
  /** An operation that joins or renews, and what takes its reply unless it fails. */
  public record Application(Op op, Consumer<Reply> onAnswer) {}

  private final Partition partition;
  private volatile @Nullable Subscription subscription;

  protected Membership(Partition partition) {
    this.partition = partition;
  }

  public final Partition partition() {
    return partition;
  }

  /** Null at first, even while the first messages arrive. */
  public final @Nullable Subscription subscription() {
    return subscription;
  }

  /** Whether the partition's messages arrive, as far as this JVM can tell. */
  public final boolean connected() {
    Subscription current = subscription;
    return current != null && current.active();
  }

  final Subscription open() {
    Subscription opened = subscribe();
    subscription = opened;
    return opened;
  }

  final void unsubscribe() {
    Subscription current = subscription;
    if (current != null) {
      current.close();
    }
  }

  protected abstract Subscription subscribe();

  /** What to send in order to join or renew, or null if that cannot be done now. */
  protected abstract @Nullable Application apply();

  /** Stops relying on the membership, and returns the operation that ends it. */
  protected abstract Op resign();
}
