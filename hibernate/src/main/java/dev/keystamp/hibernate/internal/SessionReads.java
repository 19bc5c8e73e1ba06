package dev.keystamp.hibernate.internal;

import dev.keystamp.spi.CacheView;
import dev.keystamp.spi.FillToken;
import dev.keystamp.spi.Lookup;
import dev.keystamp.spi.Lookup.OnMiss;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.hibernate.cache.spi.access.AccessType;
import org.jspecify.annotations.Nullable;

/** A transaction's look-ups and fills of entities, collections and natural ids. */
final class SessionReads {
  /** The most keys in one look-up. */
  static final int BATCH = 1000;

  /** Bounds what a session remembers of misses that no load has followed. */
  private static final int MAX_MISSES = 10 * BATCH;

  private record Entry(Access access, Object key) {}

  private record Row(Object key, Object value, Object version) {}

  private final TransactionState state;
  private final ReadAhead ahead = new ReadAhead(this);

  /** The token of each miss that a load may follow. */
  private final Map<Entry, FillToken<Object>> misses = new HashMap<>();

  private final Map<EntityAccess, List<Row>> unchecked = new HashMap<>();
  private final List<CompletionStage<Boolean>> replacements = new ArrayList<>();

  SessionReads(TransactionState state) {
    this.state = state;
  }

  ReadAhead ahead() {
    return ahead;
  }

  @Nullable Object read(Access access, Object key) {
    CacheView<Object, Object> view = state.view(access.cache());
    return valueOf(access, key, Failures.get(() -> view.lookUp(key, onMiss(access))));
  }

  /** Only entities are looked up in order to load them, so only they are verified. */
  private static OnMiss onMiss(Access access) {
    return access instanceof EntityAccess ? OnMiss.LOAD : OnMiss.NOTHING;
  }

  /** Reads in one round trip, and leaves out the misses. */
  Map<Object, Object> readAll(Access access, List<Object> keys) {
    List<Lookup<Object>> found = lookUpAll(access, keys, onMiss(access));
    Map<Object, Object> values = new HashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      Object value = valueOf(access, keys.get(i), found.get(i));
      if (value != null) {
        values.put(keys.get(i), value);
      }
    }
    return values;
  }

  private List<Lookup<Object>> lookUpAll(Access access, List<Object> keys, OnMiss onMiss) {
    return Failures.get(() -> state.view(access.cache()).lookUpAll(keys, onMiss));
  }

  private @Nullable Object valueOf(Access access, Object key, Lookup<Object> lookup) {
    Object value = state.caches().unwrap(lookup.value());
    if (value != null
        && (access.getAccessType() != AccessType.READ_WRITE || state.mayRepeat(lookup))) {
      return value;
    }
    if (misses.size() == MAX_MISSES) {
      misses.clear();
    }
    boolean foreign = value == null && lookup.value() != null;
    misses.put(
        new Entry(access, key),
        foreign || onMiss(access) == OnMiss.NOTHING
            ? state.view(access.cache()).tokenFor(key, foreign)
            : lookup.token());
    return null;
  }

  /** Stores a load. It leaves an entry alone, unless that has an older version. */
  void loaded(Access access, Object key, Object value, @Nullable Object version) {
    FillToken<Object> token = misses.remove(new Entry(access, key));
    if (token != null) {
      if (access instanceof EntityAccess entities) {
        token.loadedBy(access.role()).comparedBy(entities.sameRowIn(state.session()));
      }
      token.fill(state.caches().wrap(value));
    } else if (version != null && access instanceof EntityAccess entities) {
      List<Row> rows = unchecked.computeIfAbsent(entities, none -> new ArrayList<>());
      rows.add(new Row(key, value, version));
      if (rows.size() == BATCH) {
        checkVersions();
      }
    } else {
      fill(access, key, value, false);
    }
  }

  /** Stores a load in place of the entry, which is gone once Hibernate's call has returned. */
  void replace(Access access, Object key, Object value) {
    replacements.add(fill(access, key, value, true));
    if (replacements.size() == BATCH) {
      awaitReplacements();
    }
  }

  CompletionStage<Boolean> fill(Access access, Object key, Object value, boolean replace) {
    return state.view(access.cache()).tokenFor(key, replace).fill(state.caches().wrap(value));
  }

  /** Finishes what a call of Hibernate's has loaded. */
  void settle() {
    checkVersions();
    awaitReplacements();
  }

  /** A row that was read before the transaction's own change must not be offered after it. */
  void beforeChange() {
    checkVersions();
    misses.clear();
    ahead.forget();
  }

  void beforeCompletion() {
    misses.clear();
    settle();
  }

  private void checkVersions() {
    if (!unchecked.isEmpty()) {
      Map<EntityAccess, List<Row>> due = Map.copyOf(unchecked);
      unchecked.clear();
      due.forEach(this::checkVersions);
    }
  }

  private void checkVersions(EntityAccess access, List<Row> rows) {
    List<Lookup<Object>> found =
        lookUpAll(access, rows.stream().map(Row::key).toList(), OnMiss.NOTHING);
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      Object stored = found.get(i).value();
      Object cached = state.caches().unwrap(stored);
      if (stored == null) {
        fill(access, row.key, row.value, false);
      } else if (cached == null || access.isOlder(cached, row.version)) {
        replace(access, row.key, row.value);
      }
    }
  }

  private void awaitReplacements() {
    replacements.forEach(Failures::await);
    replacements.clear();
  }
}
