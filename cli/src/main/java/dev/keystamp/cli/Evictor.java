package dev.keystamp.cli;

import static java.util.Objects.requireNonNull;

import dev.keystamp.cli.KeyForms.Choice;
import dev.keystamp.cli.KeyForms.Readings;
import dev.keystamp.spi.inspect.EntryState;
import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.InspectedIndex;
import dev.keystamp.spi.inspect.StoredKey;
import java.util.ArrayList;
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

  private final InspectedCache cache;
  private final KeyOptions options;
  private final Terminal terminal;
  private boolean anyRefused;
  private boolean anyMissing;

  Evictor(InspectedCache cache, KeyOptions options, Terminal terminal) {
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
      for (InspectedIndex index : KeyOptions.indexes(cache, indexName)) {
        unlessRefused(() -> byIndex(index, each));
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
    typed.forEach(each -> unlessRefused(() -> all.add(options.read(cache, each))));
    Map<StoredKey, EntryState> states =
        cache.statesOf(all.stream().flatMap(each -> each.all().stream()).toList());
    Set<StoredKey> doomed = new LinkedHashSet<>();
    List<Result> results = new ArrayList<>();
    for (Readings readings : all) {
      unlessRefused(() -> results.add(plan(readings, states, doomed)));
    }
    cache.invalidate(doomed);
    results.forEach(this::report);
  }

  private Result plan(Readings readings, Map<StoredKey, EntryState> states, Set<StoredKey> doomed) {
    Choice choice = KeyOptions.choose(readings, states);
    choice.explain(terminal);
    boolean first = false;
    for (StoredKey key : readings.all()) {
      if (!choice.spared().contains(key)) {
        first |= doomed.add(key) && key.equals(choice.key());
      }
    }
    StoredKey key = choice.key();
    if (key == null || !first) {
      return new Result(readings.typed(), null, null, null, 0, 0);
    }
    EntryState state = requireNonNull(states.get(key));
    return new Result(
        readings.typed(),
        null,
        KeyForms.print(key),
        Units.word(state),
        state == EntryState.LIVE ? 1 : 0,
        0);
  }

  private void byIndex(InspectedIndex index, String typed) {
    Readings readings = options.read(index, typed);
    Choice choice = KeyOptions.choose(readings, index);
    choice.explain(terminal);
    long lacking = index.partitionsWithoutIt();
    long evicted = 0;
    for (StoredKey key : readings.all()) {
      if (!choice.spared().contains(key)) {
        evicted += index.removeAll(key);
      }
    }
    StoredKey meant = choice.key();
    report(
        new Result(
            typed,
            index.name(),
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
