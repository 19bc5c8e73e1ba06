package dev.keystamp.cdc.internal.db;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** For each name that was asked for, the table or why it cannot be followed. */
public final class Tables {
  private final Map<String, Table> found = new HashMap<>();
  private final Map<String, Obstacle> refused = new HashMap<>();

  /** Looks a table up, or throws an {@link Obstacle}. */
  interface Lookup {
    Table get() throws SQLException;
  }

  void add(String name, Lookup lookup) throws SQLException {
    try {
      found.put(name, lookup.get());
    } catch (Obstacle e) {
      refused.put(name, e);
    }
  }

  /** Throws an {@link Obstacle} for a table that cannot be followed. */
  public Table get(String name) {
    Table table = found.get(name);
    if (table == null) {
      throw requireNonNull(refused.get(name));
    }
    return table;
  }

  static Obstacle unknown(String name) {
    return new Obstacle(
        "The follower finds no table %s.".formatted(name),
        "Spell it as in SQL, with its schema, in the cache's table, cleared-by or index-columns.");
  }

  static Obstacle notLogged(String name) {
    return new Obstacle(
        "%s is a view, or a table whose changes are not logged.".formatted(name),
        "Name the tables that its rows come from, in the cache's table or cleared-by.");
  }
}
