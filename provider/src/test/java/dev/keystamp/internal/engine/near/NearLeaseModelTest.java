package dev.keystamp.internal.engine.near;

import static dev.keystamp.internal.engine.near.LeaseWorld.Fault.IMPATIENT_WRITERS;
import static dev.keystamp.internal.engine.near.LeaseWorld.Fault.LONG_PAUSES;
import static dev.keystamp.internal.engine.near.LeaseWorld.Fault.LOST_ANNOUNCEMENT;
import static dev.keystamp.internal.engine.near.LeaseWorld.Fault.LOST_CONTROL_RECORD;
import static dev.keystamp.internal.engine.near.LeaseWorld.Fault.LOST_LEASE_RECORD;
import static dev.keystamp.internal.engine.near.LeaseWorld.Fault.UNREACHABLE_LEASE_RECORD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.engine.near.LeaseWorld.Limits;
import dev.keystamp.internal.engine.near.LeaseWorld.Rule;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tries every run of a {@link LeaseWorld}, and looks for a stale read. */
class NearLeaseModelTest {

  /**
   * A subscription loses announcements only while it is on a node that its slot has left. The rules
   * that rest on the ping do not cover that, so those faults are not combined with it.
   */
  static List<Limits> worlds() {
    return List.of(
        new Limits(3, 1, 1, Set.of(LOST_CONTROL_RECORD, LOST_LEASE_RECORD, IMPATIENT_WRITERS)),
        new Limits(3, 1, 2, Set.of(LOST_CONTROL_RECORD, UNREACHABLE_LEASE_RECORD)),
        new Limits(3, 1, 1, Set.of(LOST_ANNOUNCEMENT, LOST_LEASE_RECORD, IMPATIENT_WRITERS)),
        new Limits(4, 2, 1, Set.of(IMPATIENT_WRITERS)),
        new Limits(2, 1, 3, Set.of(LONG_PAUSES)));
  }

  @ParameterizedTest
  @MethodSource("worlds")
  void noRunReadsAReplacedValue(Limits limits) {
    Search search = new Search(limits, null);
    assertThat(search.staleRun).isEmpty();
    assertThat(search.hits).as("states that serve the old value").isPositive();
    assertThat(search.returnsWithACopy).as("writes that return before a drop").isPositive();
  }

  @ParameterizedTest
  @EnumSource
  void someRunDoesWithoutAnyOneRule(Rule rule) {
    int joins = rule.faults.contains(LONG_PAUSES) ? 3 : 1;
    assertThat(new Search(new Limits(2, 1, joins, rule.faults), rule).staleRun).isNotEmpty();
  }

  /** Breadth first, so that it reports a shortest run. */
  private static final class Search {
    private record Trail(String step, Trail before) {}

    private record Visit(LeaseWorld world, Trail trail) {}

    final Deque<String> staleRun = new ArrayDeque<>();
    int hits;
    int returnsWithACopy;
    private final Set<String> seen = new HashSet<>();
    private final Map<Object, Character> letters = new HashMap<>();

    Search(Limits limits, Rule without) {
      Queue<Visit> open =
          new ArrayDeque<>(List.of(new Visit(new LeaseWorld(limits, without), null)));
      while (!open.isEmpty()) {
        Visit visit = open.remove();
        boolean returned = visit.world.writeReturned();
        boolean serves = visit.world.servesOldValue();
        if (returned && serves) {
          for (Trail trail = visit.trail; trail != null; trail = trail.before) {
            staleRun.addFirst(trail.step);
          }
          return;
        }
        hits += serves ? 1 : 0;
        returnsWithACopy += returned ? 1 : 0;
        visit.world.steps(
            (step, next) -> {
              if (!next.settled() && seen.add(wordOf(next))) {
                open.add(new Visit(next, new Trail(step, visit.trail)));
              }
            });
      }
      assertThat(letters).hasSizeLessThan(Character.MAX_VALUE);
    }

    /** Exact, unlike a hash: different states get different words. */
    private String wordOf(LeaseWorld world) {
      StringBuilder word = new StringBuilder();
      for (Object part : world.identity()) {
        word.append(letters.computeIfAbsent(part, fresh -> (char) letters.size()));
      }
      return word.toString();
    }
  }
}
