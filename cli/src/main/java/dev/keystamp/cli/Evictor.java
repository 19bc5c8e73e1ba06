package dev.keystamp.cli;

import static java.util.Objects.requireNonNull;

import dev.keystamp.cli.KeyForms.Choice;
import dev.keystamp.cli.KeyForms.Readings;
import dev.keystamp.cli.StoredCache.Glimpse;
import dev.keystamp.internal.codec.KeyText;
import dev.keystamp.internal.store.layout.Control;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Invalidates what typed keys mean, through the engine. The readings under which Redis has nothing
 * are invalidated too: a near cache or a transaction may still hold a value for one of them.
 */
final class Evictor {
  /**
   * What became of one typed key.
   *
   * @param key the key that it meant, or null if Redis had nothing
   * @param found the state of that key's record
   * @param evicted how many entries went
   * @param clearedPartitions how many partitions went whole, because entries there lack the index
   */
  record Result(
      String given,
      @Nullable String index,
      @Nullable String key,
      @Nullable String found,
      long evicted,
      long clearedPartitions) {}

  private final StoredCache cache;
  private final KeyOptions options;
  private final Terminal terminal;
  private boolean anyRefused;
  private boolean anyMissing;

  Evictor(StoredCache cache, KeyOptions options, Terminal terminal) {
    this.cache = cache;
    this.options = options;
    this.terminal = terminal;
  }

  /** Whether some text was no key, or more than one. The others are evicted all the same. */
  boolean anyRefused() {
    return anyRefused;
  }

  boolean anyMissing() {
    return anyMissing;
  }

  void refuse(String why) {
    anyRefused = true;
    terminal.error("Not evicted: " + why);
  }

  /** Prints each result once it holds. */
  void evict(List<String> typed) {
    String indexName = options.index;
    if (indexName == null) {
      byKeys(typed);
      return;
    }
    for (String each : typed) {
      List<Control> controls = cache.controls();
      for (StoredIndex index : StoredIndex.named(cache, controls, indexName)) {
        unlessRefused(() -> byIndex(index, controls, each));
      }
    }
  }

  private void unlessRefused(Runnable step) {
    try {
      step.run();
    } catch (Failure e) {
      refuse(String.valueOf(e.getMessage()));
    }
  }

  private void byKeys(List<String> typed) {
    List<Readings> all = new ArrayList<>();
    typed.forEach(each -> unlessRefused(() -> all.add(options.read(each))));
    Map<KeyText, Glimpse> seen =
        cache.glimpseKeys(all.stream().flatMap(each -> each.all().stream()).distinct().toList());
    Map<Integer, Set<Object>> bySchema = new HashMap<>();
    List<Result> results = new ArrayList<>();
    for (Readings readings : all) {
      unlessRefused(() -> results.add(plan(readings, seen, bySchema)));
    }
    bySchema.forEach(
        (schema, keys) -> cache.engineFor(schema).removals().invalidate(List.copyOf(keys)));
    results.forEach(this::report);
  }

  private Result plan(
      Readings readings, Map<KeyText, Glimpse> seen, Map<Integer, Set<Object>> bySchema) {
    Choice choice = readings.choose(key -> requireNonNull(seen.get(key)).state().counts());
    choice.explain(terminal);
    boolean first = false;
    for (KeyText key : readings.all()) {
      if (!choice.spared().contains(key)) {
        int schema = requireNonNull(seen.get(key)).schema();
        boolean added = bySchema.computeIfAbsent(schema, none -> new LinkedHashSet<>()).add(key);
        first |= added && key.equals(choice.key());
      }
    }
    KeyText key = choice.key();
    if (key == null || !first) {
      return new Result(readings.typed(), null, null, null, 0, 0);
    }
    State state = requireNonNull(seen.get(key)).state();
    return new Result(
        readings.typed(),
        null,
        KeyForms.print(key),
        Units.word(state),
        state == State.LIVE ? 1 : 0,
        0);
  }

  private void byIndex(StoredIndex index, List<Control> controls, String typed) {
    Readings readings = index.read(typed, options.type);
    Choice choice = index.choose(readings);
    choice.explain(terminal);
    KeyText meant = choice.key();
    List<Glimpse> sample = meant == null ? List.of() : index.entries(meant, 1);
    int schema = sample.isEmpty() ? 0 : sample.get(0).schema();
    long evicted = 0;
    for (KeyText key : readings.all()) {
      if (!choice.spared().contains(key)) {
        evicted += cache.engineFor(schema).indexes().removeAll(index.index(), key);
      }
    }
    long lacking =
        controls.stream()
            .filter(control -> control.used() && !control.indexes().contains(index.name()))
            .count();
    report(
        new Result(
            typed,
            index.name().name(),
            meant == null ? null : KeyForms.print(meant),
            null,
            evicted,
            lacking));
  }

  private void report(Result result) {
    anyMissing |= result.key() == null;
    String where = result.index() == null ? "" : result.index() + " = ";
    String text;
    if (result.key() == null) {
      text = "no entry for " + where + result.given();
    } else if (result.index() != null) {
      text = "evicted %d under %s%s".formatted(result.evicted(), where, result.key());
    } else {
      text = "evicted " + result.key() + (result.evicted() == 0 ? " (" + result.found() + ")" : "");
    }
    if (result.clearedPartitions() > 0) {
      text +=
          "; cleared %d partitions whose entries lack the index"
              .formatted(result.clearedPartitions());
    }
    terminal.result(result, List.of(text));
  }
}
