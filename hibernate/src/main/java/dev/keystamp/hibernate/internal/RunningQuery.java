package dev.keystamp.hibernate.internal;

import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** The tables of a query that Hibernate is running, whose changes travel with its cached result. */
final class RunningQuery {
  private final Set<String> tables;
  private List<String> asked = List.of();
  private CompletionStage<List<OptionalLong>> answers =
      CompletableFuture.completedFuture(List.of());

  RunningQuery(Set<String> tables) {
    this.tables = tables;
  }

  /** Does not wait: if the result misses, nobody needs the answers. */
  void askForChanges(TableChanges changes) {
    if (!tables.isEmpty()) {
      asked = List.copyOf(tables);
      answers = changes.cache().lastChangesAsync(asked);
    }
  }

  /** Empty if the table was not asked for. */
  OptionalLong lastChange(String table) {
    int index = asked.indexOf(table);
    return index < 0
        ? OptionalLong.empty()
        : OptionalLong.of(Failures.await(answers).get(index).orElse(TableChanges.UNDER_WAY));
  }
}
