package dev.keystamp.internal.engine.async;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.engine.async.CallOrder.Access;
import dev.keystamp.internal.store.layout.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the order with its rule, written out for each pair of calls. */
class CallOrderTest {
  private static final class Call {
    Access access;
    final Set<Bytes> keys = new HashSet<>();
    CallOrder.CallTurn turn;
    int starts;

    boolean writes() {
      return access == Access.WRITE || access == Access.WRITE_ANY;
    }

    boolean waitsFor(Call earlier) {
      boolean shareAKey = !Collections.disjoint(keys, earlier.keys);
      return switch (access) {
        case NONE -> false;
        case READ -> earlier.access == Access.WRITE_ANY || (earlier.writes() && shareAKey);
        case WRITE -> earlier.access == Access.WRITE_ANY || shareAKey;
        case READ_ANY, WRITE_ANY -> earlier.writes();
      };
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void aCallStartsOnceAndJustWhenAllThatItWaitsForHaveEnded(long seed) {
    Random random = new Random(seed);
    CallOrder order = new CallOrder();
    List<Call> unfinished = new ArrayList<>();
    for (int step = 0; step < 2000; step++) {
      if (unfinished.size() < random.nextInt(20) + 1) {
        Call call = randomCall(random);
        unfinished.add(call);
        call.turn = order.add(call.access, call.keys, () -> call.starts++);
      } else {
        List<Call> running = unfinished.stream().filter(call -> call.starts > 0).toList();
        Call ending = running.get(random.nextInt(running.size()));
        unfinished.remove(ending);
        order.end(ending.turn);
      }
      for (int i = 0; i < unfinished.size(); i++) {
        Call call = unfinished.get(i);
        boolean waits = unfinished.subList(0, i).stream().anyMatch(call::waitsFor);
        assertThat(call.starts).as("%s in step %d", call.access, step).isEqualTo(waits ? 0 : 1);
      }
    }
  }

  private static Call randomCall(Random random) {
    Call call = new Call();
    call.access =
        random.nextInt(4) == 0
            ? Access.values()[random.nextInt(Access.values().length)]
            : random.nextBoolean() ? Access.READ : Access.WRITE;
    if (call.access == Access.READ || call.access == Access.WRITE) {
      random.ints(2, 0, 6).forEach(key -> call.keys.add(new Bytes(new byte[] {(byte) key})));
    }
    return call;
  }
}
