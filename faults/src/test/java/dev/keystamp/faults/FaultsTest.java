package dev.keystamp.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.faults.Call.Op;
import dev.keystamp.faults.Call.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The fault suite. {@code scripts/soak} makes it long by setting {@code soak.seconds}. */
class FaultsTest {

  static Stream<Topology.Kind> topologies() {
    String wanted = System.getProperty("soak.topology", "all");
    return wanted.equals("all")
        ? Stream.of(Topology.Kind.values())
        : Stream.of(Topology.Kind.valueOf(wanted.toUpperCase(Locale.ROOT)));
  }

  @ParameterizedTest
  @MethodSource("topologies")
  void keepsItsPromises(Topology.Kind topology) throws IOException {
    long seed = Long.getLong("soak.seed", 1);
    History history = Run.of(topology, Duration.ofSeconds(Long.getLong("soak.seconds", 0)), seed);
    Verdict verdict = Verdict.of(history);
    System.out.println(topology + ", seed " + seed + "\n" + figures(history, verdict));

    assertThat(verdict.violations).as("violations; logs are in target/faults").isEmpty();
    // Clients that only miss and fail would break no rule.
    for (Op op :
        List.of(Op.PUT, Op.READ, Op.LOAD, Op.INVALIDATE, Op.COMMIT, Op.INCREMENT, Op.SWAP)) {
      assertThat(count(history, call -> call.op() == op && call.ok() && call.value() > 1))
          .as("useful calls of " + op)
          .isPositive();
    }
  }

  private static String figures(History history, Verdict verdict) {
    Predicate<Call> whole = call -> !call.part() && call.op() != Op.STALL;
    Predicate<Call> read = call -> call.op() == Op.READ || call.op() == Op.LOAD;
    List<Usage> usage = history.usage.get(1);
    return """
          seconds                          %,d
          faults                           %,d
          calls                            %,d
          calls that failed                %,d
          values read and checked          %,d
          increments confirmed             %,d
          kinds of violation               %,d
          stale reads beside two masters   %,d
          counters lost with Redis's data  %,d
          longest call, ms                 %,d
          longest recovery, ms             %,d
          a client with a near cache
            at the start                   %s
            halfway                        %s
            at the end                     %s
        """
        .formatted(
            (history.recoveries.get(history.recoveries.size() - 1).span().end()
                    - history.faults.firstKey())
                / 1_000_000_000,
            history.faults.size(),
            count(history, whole),
            count(history, whole.and(call -> call.outcome() == Outcome.FAILED)),
            count(history, read.and(call -> call.value() != Call.NOTHING)),
            count(
                history,
                call -> call.space() == Call.Space.COUNTERS && call.ok() && call.value() > 0),
            verdict.violations.size(),
            verdict.staleBesideTwoMasters,
            verdict.countersLostByRedis,
            verdict.longestCall / 1_000_000,
            verdict.longestRecovery / 1_000_000,
            usage.get(0),
            usage.get(usage.size() / 2),
            usage.get(usage.size() - 1));
  }

  private static long count(History history, Predicate<Call> which) {
    return history.calls.stream().filter(which).count();
  }
}
