package dev.keystamp.faults;

import dev.keystamp.faults.Call.Space;
import dev.keystamp.faults.Verdict.Violation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * No lost or doubled increment. Within a lineage, each count is confirmed to at most one call and
 * follows a count that some call made. A new lineage needs a cause: Redis has lost the entry.
 */
final class CounterRules {
  private record Step(long lineage, long count) {
    static Step of(Call call) {
      return new Step(call.detail(), call.value());
    }
  }

  private final History history;
  private final Verdict verdict;
  private final List<Call> attempts;

  CounterRules(History history, Verdict verdict) {
    this.history = history;
    this.verdict = verdict;
    attempts =
        history.calls.stream()
            .filter(call -> call.space() == Space.COUNTERS && call.value() != Call.NOTHING)
            .toList();
  }

  void check() {
    Set<Step> attempted = new HashSet<>();
    attempts.forEach(call -> attempted.add(Step.of(call)));
    Map<Step, Call> confirmed = new HashMap<>();
    for (Call call : attempts) {
      if (call.value() > 1 && !attempted.contains(new Step(call.detail(), call.value() - 1))) {
        verdict.add(Violation.DOUBLED_INCREMENT, "No call made the count before this one", call);
      }
      if (!call.ok() || call.span().touchesAny(history.twoMasters)) {
        continue;
      }
      Call twin = confirmed.putIfAbsent(Step.of(call), call);
      if (twin != null) {
        verdict.add(Violation.LOST_INCREMENT, "Two calls made the same count", twin, call);
      }
    }
    checkRestarts();
  }

  /** A call that failed removes nothing, so it is no cause. */
  private void checkRestarts() {
    Map<Integer, TreeMap<Long, Call>> byEnd = new HashMap<>();
    for (Call call : attempts) {
      if (call.ok()) {
        byEnd.computeIfAbsent(call.key(), key -> new TreeMap<>()).put(call.end(), call);
      }
    }
    for (Call call : attempts) {
      TreeMap<Long, Call> earlier = byEnd.get(call.key());
      boolean restarts = call.ok() && call.value() == 1 && earlier != null;
      Map.Entry<Long, Call> last = restarts ? earlier.lowerEntry(call.start()) : null;
      if (last == null) {
        continue;
      }
      Span between = new Span(last.getValue().start(), call.end());
      if (between.touchesAny(history.dataLosses) || between.touchesAny(history.setbacks)) {
        verdict.countersLostByRedis++;
      } else {
        verdict.add(Violation.LOST_INCREMENT, "A counter vanished", last.getValue(), call);
      }
    }
  }
}
