package dev.keystamp.cli;

import dev.keystamp.cli.KeyForms.Choice;
import dev.keystamp.cli.KeyForms.Readings;
import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.InspectedIndex;
import dev.keystamp.spi.inspect.StoredKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = "Shows an entry by key or by index key, without touching its life.",
    footer = KeyOptions.HELP)
final class ShowCommand extends CacheCommand {
  @Parameters(index = "1", paramLabel = "KEY", description = "The entry's key.")
  String typed = "";

  @Mixin final KeyOptions keys = new KeyOptions();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "With --index, show at most this many entries (default: 20).")
  int limit = 20;

  @Override
  Exit run(Session session, InspectedCache cache) {
    if (limit < 1) {
      throw new Failure(Exit.MISUSE, "--limit must be at least 1.");
    }
    Terminal terminal = session.terminal();
    List<StoredKey> found =
        keys.index == null ? byKey(terminal, cache) : byIndex(terminal, cache, keys.index);
    List<Entry> entries =
        found.stream()
            .limit(limit)
            .map(cache::entry)
            .flatMap(Optional::stream)
            .map(Entry::of)
            .toList();
    if (entries.isEmpty()) {
      throw new Failure(
          Exit.NEGATIVE,
          "Cache '%s' has no entry for %s. To search its keys, see: keystamp keys --help"
              .formatted(cache.name(), typed));
    }
    for (int i = 0; i < entries.size(); i++) {
      List<String> lines = new ArrayList<>(i == 0 ? List.of() : List.of(""));
      lines.addAll(entries.get(i).lines());
      terminal.result(entries.get(i), lines);
    }
    if (found.size() > limit) {
      terminal.note("There are more entries. Raise --limit to see them.");
    }
    return Exit.DONE;
  }

  private List<StoredKey> byKey(Terminal terminal, InspectedCache cache) {
    Readings readings = keys.read(cache, typed);
    Choice choice = KeyOptions.choose(readings, cache.statesOf(readings.all()));
    choice.explain(terminal);
    StoredKey key = choice.key();
    return key == null ? List.of() : List.of(key);
  }

  private List<StoredKey> byIndex(Terminal terminal, InspectedCache cache, String indexName) {
    List<StoredKey> found = new ArrayList<>();
    for (InspectedIndex index : KeyOptions.indexes(cache, indexName)) {
      Choice choice = KeyOptions.choose(keys.read(index, typed), index);
      choice.explain(terminal);
      StoredKey key = choice.key();
      if (key != null) {
        found.addAll(index.entries(key, limit + 1L));
      }
    }
    return found;
  }
}
