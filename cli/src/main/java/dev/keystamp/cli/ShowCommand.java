package dev.keystamp.cli;

import static java.util.Objects.requireNonNull;

import dev.keystamp.cli.KeyForms.Choice;
import dev.keystamp.cli.KeyForms.Readings;
import dev.keystamp.cli.StoredCache.Glimpse;
import dev.keystamp.internal.codec.KeyText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
  Exit run(Session session, StoredCache cache) {
    if (limit < 1) {
      throw new Failure(Exit.MISUSE, "--limit must be at least 1.");
    }
    Terminal terminal = session.terminal();
    List<Glimpse> found =
        keys.index == null ? byKey(terminal, cache) : byIndex(terminal, cache, keys.index);
    Inspector inspector = new Inspector(session, cache);
    List<Entry> entries =
        found.stream()
            .limit(limit)
            .map(glimpse -> inspector.inspect(glimpse.slot()))
            .flatMap(Optional::stream)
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

  private List<Glimpse> byKey(Terminal terminal, StoredCache cache) {
    Readings readings = keys.read(typed);
    Map<KeyText, Glimpse> seen = cache.glimpseKeys(List.copyOf(readings.all()));
    Choice choice = readings.choose(key -> requireNonNull(seen.get(key)).state().counts());
    choice.explain(terminal);
    return choice.key() == null ? List.of() : List.of(requireNonNull(seen.get(choice.key())));
  }

  private List<Glimpse> byIndex(Terminal terminal, StoredCache cache, String indexName) {
    List<Glimpse> found = new ArrayList<>();
    for (StoredIndex index : StoredIndex.named(cache, cache.controls(), indexName)) {
      Choice choice = index.choose(index.read(typed, keys.type));
      choice.explain(terminal);
      KeyText key = choice.key();
      if (key != null) {
        found.addAll(index.entries(key, limit + 1L));
      }
    }
    return found;
  }
}
