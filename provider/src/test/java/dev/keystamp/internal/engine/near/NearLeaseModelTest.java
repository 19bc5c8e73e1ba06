package dev.keystamp.internal.engine.near;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.keystamp.internal.engine.near.LeaseWorld.Limits;
import dev.keystamp.internal.engine.near.LeaseWorld.Rule;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tries every run of a {@link LeaseWorld}, and looks for a stale read. */
class NearLeaseModelTest {

  @Test
  void noRunReadsAReplacedValue() {
    Search search = new Search(new Limits(4, 3, 1), null);
    assertEquals(List.of(), search.staleRun);
    assertTrue(search.hits > 0 && search.returnsWithACopy > 0, "nothing was at stake");
  }

  @ParameterizedTest
  @EnumSource
  void someRunDoesWithoutAnyOneRule(Rule rule) {
    assertFalse(new Search(new Limits(3, 3, 0), rule).staleRun.isEmpty());
  }

  /** Breadth first, so that it reports a shortest run. */
  private static final class Search {
    private static final int BITS_PER_PART = 21;

    private record Trail(String step, Trail before) {}

    private record Visit(LeaseWorld world, Trail trail) {}

    final LinkedList<String> staleRun = new LinkedList<>();
    final Set<Long> seen = new HashSet<>();
    int hits;
    int returnsWithACopy;
    private final Map<Object, Integer> numbers = new HashMap<>();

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
              if (!next.settled() && seen.add(numberOf(next))) {
                open.add(new Visit(next, new Trail(step, visit.trail)));
              }
            });
      }
    }

    /** Exact, unlike a hash: different states get different numbers. */
    private long numberOf(LeaseWorld world) {
      long number = 0;
      for (Object part : world.parts()) {
        number = number << BITS_PER_PART | numbers.computeIfAbsent(part, fresh -> numbers.size());
      }
      assertTrue(numbers.size() < 1 << BITS_PER_PART);
      // Multiplying by an odd number loses nothing, and spreads the hash codes.
      return number * 0x9E3779B97F4A7C15L;
    }
  }
}
