package dev.keystamp.hibernate.internal;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate asks for one key at a time. When the keys that it will ask for next are known, the
 * first of them is read together with the others.
 *
 * <p>What was read lasts only until the call of Hibernate's returns, such as a {@code find} or the
 * first use of a collection. So no answer is older than the call that gets it.
 */
final class ReadAhead {
  private static final class Role {
    final Set<Object> expected = new LinkedHashSet<>();
    final Map<Object, Optional<Object>> read = new HashMap<>();
    boolean searchedRows;
  }

  private static final RunningQuery NO_QUERY = new RunningQuery(Set.of());

  private final SessionReads reads;
  private final Map<Access, Role> roles = new HashMap<>();
  private int depth;
  private @Nullable Access skipped;
  private List<?> rows = List.of();
  private RunningQuery query = NO_QUERY;

  ReadAhead(SessionReads reads) {
    this.reads = reads;
  }

  /** Runs a call of Hibernate's, which may be part of another. */
  <T extends @Nullable Object> T during(Supplier<T> call) {
    depth++;
    try {
      T result = call.get();
      if (depth == 1) {
        reads.settle();
      }
      return result;
    } finally {
      if (--depth == 0) {
        forget();
      }
    }
  }

  void during(Runnable call) {
    during(
        () -> {
          call.run();
          return true;
        });
  }

  /** Runs a query of these tables, from the cache or in the database. */
  <T extends @Nullable Object> T duringQuery(Set<String> tables, Supplier<T> call) {
    RunningQuery outer = query;
    query = new RunningQuery(tables);
    skipped = null;
    try {
      return during(call);
    } finally {
      query = outer;
    }
  }

  RunningQuery query() {
    return query;
  }

  boolean isActive() {
    return depth > 0;
  }

  void forget() {
    roles.clear();
    rows = List.of();
    skipped = null;
  }

  /** Has a role's unread keys miss without a look-up, until the step ends or runs a query. */
  void skipping(@Nullable Access access, Runnable step) {
    skipped = access;
    try {
      step.run();
    } finally {
      skipped = null;
    }
  }

  void expect(Access access, Object key) {
    if (isActive() && !hasRead(access, key)) {
      role(access).expected.add(key);
    }
  }

  /** Says that the next keys may be the ids in a column of these rows of a cached query. */
  void expectIdsIn(List<?> cachedRows) {
    if (isActive()) {
      rows = cachedRows;
      roles.values().forEach(role -> role.searchedRows = false);
    }
  }

  boolean hasRead(Access access, Object key) {
    Role role = roles.get(access);
    return role != null && role.read.containsKey(key);
  }

  @Nullable Object get(SharedSessionContractImplementor session, Access access, Object key) {
    if (!hasRead(access, key)) {
      if (access == skipped) {
        return null;
      }
      if (!isExpected(access, key)) {
        return reads.read(access, key);
      }
      readExpected(session, access, key);
    }
    return role(access).read.getOrDefault(key, Optional.empty()).orElse(null);
  }

  private boolean isExpected(Access access, Object key) {
    Role role = rows.isEmpty() ? roles.get(access) : role(access);
    if (role != null && !role.searchedRows && !role.expected.contains(key)) {
      role.searchedRows = true;
      expectColumnOf(access, key);
    }
    return role != null && role.expected.contains(key);
  }

  private void expectColumnOf(Access access, Object key) {
    List<List<?>> cells =
        rows.stream()
            .<List<?>>map(
                row ->
                    row instanceof Object[] all
                        ? Arrays.asList(all)
                        : Collections.singletonList(row))
            .toList();
    cells.stream()
        .mapToInt(row -> row.indexOf(key))
        .filter(column -> column >= 0)
        .findFirst()
        .ifPresent(
            column ->
                cells.stream()
                    .filter(
                        row -> column < row.size() && key.getClass().isInstance(row.get(column)))
                    .forEach(row -> expect(access, row.get(column))));
  }

  private void readExpected(SharedSessionContractImplementor session, Access access, Object first) {
    Role role = role(access);
    role.expected.remove(first);
    List<Object> keys =
        Stream.concat(Stream.of(first), role.expected.stream()).limit(SessionReads.BATCH).toList();
    Map<Object, Object> values = reads.readAll(access, keys);
    for (Object key : keys) {
      role.expected.remove(key);
      role.read.put(key, Optional.ofNullable(values.get(key)));
    }
    keys.stream()
        .map(values::get)
        .filter(Objects::nonNull)
        .forEach(value -> access.expectReferences(session, value));
  }

  private Role role(Access access) {
    return roles.computeIfAbsent(access, none -> new Role());
  }
}
