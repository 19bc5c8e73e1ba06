package dev.keystamp.cli;

import dev.keystamp.cli.Survey.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "Lists the caches with their entries, memory and spread over shards.")
final class ListCommand extends Subcommand {
  record Shard(String node, long entries, @Nullable Long bytes) {}

  record Row(String cache, long entries, @Nullable Long bytes, List<Shard> shards) {}

  @Override
  Exit run(Session session) {
    Terminal terminal = session.terminal();
    List<Row> rows = new ArrayList<>();
    try (Survey survey = new Survey(session, new Progress(terminal))) {
      survey.run().forEach((cache, tallies) -> rows.add(rowOf(cache, tallies, survey.weighed())));
    }
    if (rows.isEmpty()) {
      terminal.note("Redis has no caches under the prefix '" + session.prefix() + "'.");
      return Exit.NEGATIVE;
    }
    if (terminal.json()) {
      rows.forEach(row -> terminal.result(row, List.of()));
    } else {
      List<List<String>> table = new ArrayList<>();
      table.add(List.of("CACHE", "ENTRIES", "MEMORY", "SHARDS"));
      rows.forEach(row -> table.add(cellsOf(row)));
      terminal.table(table);
    }
    return Exit.DONE;
  }

  private static Row rowOf(String cache, Map<String, Tally> tallies, boolean weighed) {
    List<Shard> shards = new ArrayList<>();
    tallies.forEach(
        (node, tally) -> shards.add(new Shard(node, tally.entries, weighed ? tally.bytes : null)));
    long bytes = tallies.values().stream().mapToLong(tally -> tally.bytes).sum();
    return new Row(
        cache, shards.stream().mapToLong(Shard::entries).sum(), weighed ? bytes : null, shards);
  }

  private static List<String> cellsOf(Row row) {
    Long bytes = row.bytes();
    return List.of(
        row.cache(),
        Long.toString(row.entries()),
        bytes == null ? "?" : Units.bytes(bytes),
        row.shards().stream()
            .map(shard -> shard.node() + " (" + shard.entries() + ")")
            .collect(Collectors.joining(", ")));
  }
}
