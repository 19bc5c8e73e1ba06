package dev.keystamp.cdc.internal.plan;

import dev.keystamp.cdc.internal.db.Change;
import dev.keystamp.cdc.internal.db.Column;
import dev.keystamp.cdc.internal.db.Columns;
import dev.keystamp.cdc.internal.db.Obstacle;
import dev.keystamp.cdc.internal.db.Table;
import dev.keystamp.cdc.internal.db.Tables;
import dev.keystamp.spi.follow.Dependency;
import dev.keystamp.spi.follow.Dependency.Effect;
import dev.keystamp.spi.follow.Feed;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.inspect.Finding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes a plan. A cache that cannot be followed is left out, and holds up no other. */
public final class Planner {
  private final FollowedCache cache;
  private final List<Table> tables = new ArrayList<>();
  private final List<Rule> rules = new ArrayList<>();
  private final Columns columns = new Columns();
  private final Set<KeyPattern> patterns;
  private final Map<KeyPattern, List<Finding>> unmapped = new HashMap<>();
  private final List<Finding> warnings = new ArrayList<>();

  private Planner(FollowedCache cache, Set<KeyPattern> patterns) {
    this.cache = cache;
    this.patterns = patterns;
  }

  /** The names of the tables that are wished for. */
  public static Set<String> tablesOf(Feed.Demand demand) {
    return demand.caches().stream()
        .flatMap(cache -> cache.dependencies().stream())
        .map(Dependency::table)
        .collect(Collectors.toSet());
  }

  /**
   * Plans for all that is wished for.
   *
   * @param earlier patterns that were followed before. Their entries outlive the JVM that wished
   *     for them, so they stay.
   */
  public static Plan plan(Feed.Demand demand, Set<KeyPattern> earlier, Tables tables) {
    Map<String, Set<KeyPattern>> patterns =
        Stream.concat(demand.patterns().stream(), earlier.stream())
            .collect(Collectors.groupingBy(KeyPattern::cache, Collectors.toSet()));
    Set<Finding> findings = new TreeSet<>(Comparator.comparing(Finding::toString));
    List<Planner> planners = new ArrayList<>();
    Set<KeyPattern> mapped = new HashSet<>();
    for (FollowedCache cache : demand.caches()) {
      Planner planner =
          new Planner(cache, new HashSet<>(patterns.getOrDefault(cache.name(), Set.of())));
      try {
        cache.dependencies().forEach(each -> planner.add(each, tables.get(each.table())));
        planner.patterns.removeAll(planner.unmapped.keySet());
        mapped.addAll(planner.patterns);
        planners.add(planner);
      } catch (Obstacle e) {
        findings.addAll(e.findings());
      }
    }
    List<CachePlan> caches = new ArrayList<>();
    for (Planner each : planners) {
      findings.addAll(each.warnings);
      each.unmapped.forEach(
          (pattern, why) -> findings.addAll(demand.patterns().contains(pattern) ? why : List.of()));
      // While two mappings of a cache run side by side, one must not serve keys that it cannot map.
      if (Collections.disjoint(each.unmapped.keySet(), mapped)) {
        caches.add(new CachePlan(each.cache, each.tables, each.rules, each.patterns, each.columns));
      }
    }
    return new Plan(demand.time(), caches, List.copyOf(findings));
  }

  private void add(Dependency dependency, Table table) {
    tables.add(table);
    Rule.Action whole =
        dependency.effect() == Effect.ONE_KEY
            ? (change, effects) -> effects.invalidate(dependency.target())
            : (change, effects) -> effects.clear();
    if (dependency.effect() == Effect.KEY || dependency.effect() == Effect.GROUP) {
      addKeys(dependency, table, whole);
    } else {
      addRule(table, whole);
    }
    // The reader needs a column of each table.
    table.relations().forEach(each -> columns.add(each, table.columns().get(0).name()));
    for (Table.Cascade cascade : table.cascades()) {
      cascade.columns().forEach(name -> columns.add(cascade.parent(), name));
      rules.add(
          new Rule(
              cascade.parent(),
              (change, effects) -> {
                if (cascade.firesOn(change)) {
                  whole.note(change, effects);
                }
              }));
    }
  }

  private void addKeys(Dependency dependency, Table table, Rule.Action whole) {
    KeyColumns key;
    try {
      key = KeyColumns.of(cache.name(), dependency, table);
    } catch (Obstacle e) {
      makeDoWith(whole, table, e);
      return;
    }
    for (Column column : key.columns()) {
      table.relations().forEach(each -> columns.add(each, column.name()));
    }
    boolean knowsOldRows = key.columns().stream().allMatch(Column::inOldRows);
    if (!knowsOldRows) {
      makeDoWith(
          (change, effects) -> {
            if (change.kind() != Change.Kind.INSERT) {
              effects.clear();
            }
          },
          table,
          new Obstacle(
              "The log does not tell the former values of %s, which the cache '%s' needs."
                  .formatted(key, cache.name()),
              table.oldRowsAdvice()));
    }
    if (key.columns().stream().anyMatch(Column::ignoresCase)) {
      warnings.add(
          Finding.warn(
              Obstacle.CHECK,
              "%s ignores case, but the cache '%s' loses a key only if it is spelled as in the row."
                  .formatted(key, cache.name()),
              "Spell keys as the rows do, or give the column a binary collation."));
    }
    addRule(
        table,
        (change, effects) -> {
          if (!change.kind().isOfOneRow()) {
            effects.clear();
          }
        });
    for (KeyPattern pattern : patterns) {
      if (pattern.index().equals(dependency.target())) {
        addPattern(pattern, key, table, whole);
      }
    }
  }

  private void addPattern(KeyPattern pattern, KeyColumns key, Table table, Rule.Action whole) {
    try {
      addRule(table, new KeyMapping(pattern, key.fitTo(pattern)));
    } catch (Obstacle e) {
      if (cache.fromModel()) {
        makeDoWith(whole, table, e);
      } else {
        unmapped.put(pattern, e.findings());
      }
    }
  }

  /** Nobody can correct a framework's mapping, so there a coarser rule stands in for an error. */
  private void makeDoWith(Rule.Action coarser, Table table, Obstacle obstacle) {
    if (!cache.fromModel()) {
      throw obstacle;
    }
    for (Finding each : obstacle.findings()) {
      warnings.add(
          Finding.warn(
              Obstacle.CHECK,
              each.message() + " So changes of that table clear the cache.",
              Objects.toString(each.advice(), "")));
    }
    addRule(table, coarser);
  }

  private void addRule(Table table, Rule.Action action) {
    table.relations().forEach(each -> rules.add(new Rule(each, action)));
  }
}
