package dev.keystamp.internal.engine.async;

import dev.keystamp.internal.store.layout.Bytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each asynchronous call of a cache may start. A call waits only for earlier ones, so
 * there is no cycle, and its cost here does not grow with the number of others. Callers
 * synchronize.
 */
final class CallOrder {
  /** What a call touches. */
  enum Access {
    /** Continues a call that has had its turn, so it waits for nothing. */
    NONE,
    /** Waits for the earlier writes of its keys. */
    READ,
    /** Waits for the earlier reads and writes of its keys. */
    WRITE,
    /** Reads keys that it cannot name, so it waits for all earlier writes. */
    READ_ANY,
    /** Writes keys that it cannot name. It waits for all earlier writes, and all calls for it. */
    WRITE_ANY
  }

  /** A place in the order. One without a start only gathers others, and ends with the last. */
  static final class CallTurn {
    private final Set<Bytes> keys;
    private final @Nullable Runnable start;
    private final List<CallTurn> followers = new ArrayList<>(1);

    /** Counts one more until all that it waits for are known. */
    private int awaited = 1;

    private boolean ended;

    private CallTurn(Set<Bytes> keys, @Nullable Runnable start) {
      this.keys = keys;
      this.start = start;
    }

    private void follow(@Nullable CallTurn earlier) {
      if (earlier != null && !earlier.ended) {
        earlier.followers.add(this);
        awaited++;
      }
    }
  }

  /** One key's last write, and its reads since. */
  private static final class KeyQueue {
    @Nullable CallTurn write;
    Set<CallTurn> reads = new HashSet<>();
  }

  private final Map<Bytes, KeyQueue> lines = new HashMap<>();
  private CallTurn writesSoFar = new CallTurn(Set.of(), null);
  private @Nullable CallTurn barrier;

  /** Places a call behind those it must wait for. {@code start} may run before this returns. */
  CallTurn add(Access access, Set<Bytes> keys, Runnable start) {
    CallTurn turn = new CallTurn(keys, start);
    turn.follow(access == Access.NONE ? null : barrier);
    switch (access) {
      case NONE -> {}
      case READ -> keys.forEach(key -> read(lineOf(key), turn));
      case WRITE -> {
        keys.forEach(key -> write(lineOf(key), turn));
        writesSoFar.follow(turn);
      }
      case READ_ANY -> followAllWrites(turn);
      case WRITE_ANY -> {
        followAllWrites(turn);
        barrier = turn;
      }
    }
    release(List.of(turn));
    return turn;
  }

  private KeyQueue lineOf(Bytes key) {
    return lines.computeIfAbsent(key, unused -> new KeyQueue());
  }

  private static void read(KeyQueue line, CallTurn turn) {
    turn.follow(line.write);
    line.reads.add(turn);
  }

  private static void write(KeyQueue line, CallTurn turn) {
    turn.follow(line.write);
    line.write = turn;
    if (!line.reads.isEmpty()) {
      line.reads.forEach(turn::follow);
      line.reads = new HashSet<>();
    }
  }

  private void followAllWrites(CallTurn turn) {
    CallTurn earlier = writesSoFar;
    writesSoFar = new CallTurn(Set.of(), null);
    writesSoFar.follow(earlier);
    turn.follow(earlier);
    release(List.of(earlier));
  }

  /** Starts the calls that waited only for this one. */
  void end(CallTurn turn) {
    turn.ended = true;
    for (Bytes key : turn.keys) {
      lines.computeIfPresent(key, (unused, line) -> without(line, turn));
    }
    if (barrier == turn) {
      barrier = null;
    }
    release(turn.followers);
  }

  private static @Nullable KeyQueue without(KeyQueue line, CallTurn turn) {
    line.reads.remove(turn);
    if (line.write == turn) {
      line.write = null;
    }
    return line.write == null && line.reads.isEmpty() ? null : line;
  }

  private static void release(List<CallTurn> turns) {
    Queue<CallTurn> released = new ArrayDeque<>(turns);
    for (CallTurn turn = released.poll(); turn != null; turn = released.poll()) {
      if (--turn.awaited > 0) {
        continue;
      }
      if (turn.start != null) {
        turn.start.run();
      } else {
        turn.ended = true;
        released.addAll(turn.followers);
      }
    }
  }
}
