package dev.keystamp.internal.engine.event;

import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.KeyLocks;
import dev.keystamp.internal.store.layout.Bytes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/**
 * Puts a key's events from this JVM and from others into the order of their commits.
 *
 * <p>Others' events come through a channel, and this JVM's come from its writers, which take turns
 * on a key. A commit also leaves an echo in the channel. What came before the echo is older than
 * the writer's event, so the writer waits for it; what comes after is newer, and is held back until
 * the turn ends. Every wait is bounded, and then the order gives way, never an event.
 */
public final class EventOrder {
  private static final int MAX_HELD_BACK = 256;

  private final KeyLocks<Bytes> locks = new KeyLocks<>();
  private final Map<Bytes, KeyTurn> turns = new ConcurrentHashMap<>();
  private final Consumer<EntryChange> onward;

  /** Takes the receiver of others' events, which must not block. */
  EventOrder(Consumer<EntryChange> onward) {
    this.onward = onward;
  }

  /** Takes the turns on these keys. Listeners that write to each other's keys could deadlock. */
  List<KeyTurn> take(List<Bytes> keys, Duration patience) {
    Deadline deadline = Deadline.after(patience);
    List<KeyTurn> taken = new ArrayList<>(keys.size());
    for (Bytes key : keys.stream().distinct().sorted().toList()) {
      if (locks.lock(key, deadline.nanosLeft())) {
        KeyTurn outer = turns.get(key);
        if (outer != null) {
          outer.release();
        }
        KeyTurn turn = new KeyTurn(key);
        turns.put(key, turn);
        taken.add(turn);
      }
    }
    return taken;
  }

  /** Takes the echo of this JVM's own commit. */
  void echo(Bytes key) {
    KeyTurn turn = turns.get(key);
    if (turn != null) {
      turn.echoed.countDown();
    }
  }

  /** Takes an event from elsewhere. */
  void pass(EntryChange event) {
    KeyTurn turn = turns.get(event.redisKey().bytes());
    if (turn == null || !turn.holdBack(event)) {
      onward.accept(event);
    }
  }

  /** Waits until the events that are older than the caller's commit have been passed on. */
  void awaitEcho(Bytes key, Deadline deadline) {
    KeyTurn turn = turns.get(key);
    if (turn != null) {
      deadline.awaitInterruptibly(turn.echoed::await);
    }
  }

  /** One writer's hold on a key, from before its commit until its event is out. */
  public final class KeyTurn {
    private final Bytes key;
    private final CountDownLatch echoed = new CountDownLatch(1);
    private final List<EntryChange> heldBack = new ArrayList<>(0);
    private boolean released;

    private KeyTurn(Bytes key) {
      this.key = key;
    }

    private synchronized boolean holdBack(EntryChange event) {
      if (heldBack.size() == MAX_HELD_BACK) {
        release();
      }
      return !released && echoed.getCount() == 0 && heldBack.add(event);
    }

    private synchronized void release() {
      released = true;
      heldBack.forEach(onward);
      heldBack.clear();
    }

    public void end() {
      release();
      turns.remove(key, this);
      locks.unlock(key);
    }
  }
}
