package dev.keystamp.faults;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What the rules make of a history. */
final class Verdict {
  enum Violation {
    STALE_READ,
    WRONG_RESULT,
    BAD_VERSION,
    LOST_INCREMENT,
    DOUBLED_INCREMENT,
    PAST_DEADLINE,
    SLOW_RECOVERY,
    GROWTH
  }

  private static final int EXAMPLES = 6;

  /** A few examples of each kind that was found. */
  final Map<Violation, List<String>> violations = new EnumMap<>(Violation.class);

  /** Stale reads while a replaced master still ran, within the time to notice that. */
  long staleBesideTwoMasters;

  long countersLostByRedis;
  long longestCall;
  long longestRecovery;

  private final History history;

  private Verdict(History history) {
    this.history = history;
  }

  static Verdict of(History history) {
    Verdict verdict = new Verdict(history);
    new ReadRules(history, verdict).check();
    new CounterRules(history, verdict).check();
    new ServiceRules(history, verdict).check();
    return verdict;
  }

  void add(Violation violation, String what, Call... evidence) {
    List<String> examples = violations.computeIfAbsent(violation, kind -> new ArrayList<>());
    if (examples.size() < EXAMPLES) {
      examples.add(
          Arrays.stream(evidence)
              .map(call -> "\n    " + history.describe(call))
              .collect(Collectors.joining("", "\n  " + what, "")));
    }
  }
}
