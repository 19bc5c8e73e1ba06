package dev.keystamp.cdc.internal.db;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** The names of some columns of some relations. */
public final class Columns {
  private final Map<Relation, Set<String>> names = new HashMap<>();

  public void add(Relation relation, String column) {
    names.computeIfAbsent(relation, unused -> new HashSet<>()).add(column);
  }

  public void addAll(Columns others) {
    others.forEach((relation, columns) -> columns.forEach(column -> add(relation, column)));
  }

  public boolean containsAll(Columns others) {
    return others.names.entrySet().stream()
        .allMatch(each -> names.getOrDefault(each.getKey(), Set.of()).containsAll(each.getValue()));
  }

  public void forEach(BiConsumer<Relation, Set<String>> action) {
    names.forEach(action);
  }
}
