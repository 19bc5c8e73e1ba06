package dev.keystamp.cdc.internal.plan;

import dev.keystamp.cdc.internal.db.Columns;
import dev.keystamp.cdc.internal.db.Names;
import dev.keystamp.cdc.internal.db.Table;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import java.util.List;
import java.util.Set;

/** How one cache is followed. */
public record CachePlan(
    FollowedCache cache,
    List<Table> tables,
    List<Rule> rules,
    Set<KeyPattern> patterns,
    Columns columns) {
  /** Changes with the definition of any of its tables. */
  public String mark() {
    return Names.digest(tables.stream().map(Table::mark).toList());
  }
}
