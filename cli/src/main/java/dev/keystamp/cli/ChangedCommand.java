package dev.keystamp.cli;

import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.StoredKey;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "changed",
    description = {
      "Says that tables have changed, so that Hibernate's cached queries on them run again.",
      "Run it after the commit. It leaves cached entities alone: evict or clear those."
    })
final class ChangedCommand extends Subcommand {
  private static final String TIMESTAMPS = "default-update-timestamps-region";

  /** Has the tables that the given name stood for, and whether Hibernate was seen to use them. */
  record Row(String given, List<String> changed, boolean known) {}

  @Parameters(
      arity = "1..*",
      paramLabel = "TABLE",
      description = "The tables, in any case, with or without quotes and schema.")
  List<String> tables = new ArrayList<>();

  @Option(
      names = "--region-prefix",
      paramLabel = "PREFIX",
      description = "The application's hibernate.cache.region_prefix.")
  String regionPrefix = "";

  @Override
  Exit run(Session session) {
    String name = regionPrefix.isEmpty() ? TIMESTAMPS : regionPrefix + "." + TIMESTAMPS;
    try (InspectedCache timestamps = session.existing(name)) {
      // The stock JCache adapter would take a removed timestamp for "never changed".
      if (!timestamps.belongsToFramework()) {
        throw new Failure(
            Exit.MISUSE,
            "'"
                + name
                + "' is not kept by Keystamp's region factory. Clear the query regions instead.");
      }
      Set<StoredKey> inUse = new LinkedHashSet<>();
      timestamps.entries().forEachRemaining(page -> page.forEach(entry -> inUse.add(entry.key())));
      tables.forEach(table -> change(session.terminal(), timestamps, inUse, table));
      return Exit.DONE;
    }
  }

  /**
   * Hibernate names a table as its mapping does. A name that no query has asked about since its
   * last change cannot be matched, and a cached query may still depend on it, so then all tables
   * change.
   */
  private static void change(
      Terminal terminal, InspectedCache timestamps, Set<StoredKey> inUse, String table) {
    List<StoredKey> meant = inUse.stream().filter(key -> mayBeOne(key.text(), table)).toList();
    if (meant.isEmpty()) {
      timestamps.clear();
    } else {
      timestamps.invalidate(
          Stream.concat(meant.stream(), Stream.of(timestamps.keyOf(table))).toList());
    }
    List<String> names = List.copyOf(new TreeSet<>(meant.stream().map(KeyForms::print).toList()));
    terminal.result(
        new Row(table, names, !meant.isEmpty()),
        List.of(
            meant.isEmpty()
                ? "no query has lately read " + table + ", so every table counts as changed"
                : "changed " + String.join(", ", names)));
  }

  /** A schema counts only if both names have one. */
  private static boolean mayBeOne(String name, String other) {
    return plain(name).endsWith(plain(other)) || plain(other).endsWith(plain(name));
  }

  private static String plain(String table) {
    return "." + table.replaceAll("[\"'`\\[\\]]", "").toLowerCase(Locale.ROOT);
  }
}
