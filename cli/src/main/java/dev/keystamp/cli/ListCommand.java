package dev.keystamp.cli;

import dev.keystamp.spi.inspect.CacheUsage;
import java.util.ArrayList;
import java.util.List;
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
    List<Row> rows = survey(session, new Progress(terminal));
    if (rows.isEmpty()) {
      terminal.note("Redis has no caches under the prefix '" + session.inspector().prefix() + "'.");
      return Exit.NEGATIVE;
    }
    if (rows.stream().anyMatch(row -> row.bytes() == null)) {
      terminal.note("Memory is left out, because MEMORY USAGE is refused.");
    }
    terminal.table(rows, List.of("CACHE", "ENTRIES", "MEMORY", "SHARDS"), ListCommand::cellsOf);
    return Exit.DONE;
  }

  static List<Row> survey(Session session, Progress progress) {
    return session
        .inspector()
        .survey(
            (master, keys, caches) ->
                progress.report(
                    () ->
                        "Scanning %s: %d keys of %d caches so far".formatted(master, keys, caches)))
        .stream()
        .map(ListCommand::rowOf)
        .toList();
  }

  private static Row rowOf(CacheUsage usage) {
    List<Shard> shards = new ArrayList<>();
    long bytes = 0;
    boolean weighed = true;
    for (CacheUsage.Shard shard : usage.shards()) {
      boolean known = shard.bytes().isPresent();
      shards.add(
          new Shard(shard.node(), shard.entries(), known ? shard.bytes().getAsLong() : null));
      bytes += shard.bytes().orElse(0);
      weighed &= known;
    }
    long entries = shards.stream().mapToLong(Shard::entries).sum();
    return new Row(usage.cache(), entries, weighed ? bytes : null, shards);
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
