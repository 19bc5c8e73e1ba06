package dev.keystamp.cli;

import static java.util.Comparator.comparingLong;

import dev.keystamp.spi.inspect.EntrySize;
import dev.keystamp.spi.inspect.InspectedCache;
import java.util.Iterator;
import java.util.List;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "big", description = "Scans a cache, and prints its largest entries.")
final class BigCommand extends CacheCommand {
  record Row(String key, long bytes) {}

  @Option(names = "--limit", paramLabel = "N", description = "How many to print (default: 20).")
  int limit = 20;

  @Override
  Exit run(Session session, InspectedCache cache) {
    if (limit < 1) {
      throw new Failure(Exit.MISUSE, "--limit must be at least 1.");
    }
    Progress progress = new Progress(session.terminal());
    TreeSet<EntrySize> largest =
        new TreeSet<>(
            comparingLong(EntrySize::bytes).reversed().thenComparing(entry -> entry.key().text()));
    long seen = 0;
    for (Iterator<List<EntrySize>> pages = cache.entries(); pages.hasNext(); ) {
      for (EntrySize entry : pages.next()) {
        seen++;
        if (largest.add(entry) && largest.size() > limit) {
          largest.pollLast();
        }
      }
      long soFar = seen;
      progress.report(() -> "Scanning: " + soFar + " entries so far");
    }
    if (largest.isEmpty()) {
      throw new Failure(Exit.NEGATIVE, "Cache '" + name + "' has no entries.");
    }
    session
        .terminal()
        .table(
            largest.stream()
                .map(entry -> new Row(KeyForms.print(entry.key()), entry.bytes()))
                .toList(),
            List.of("SIZE", "KEY"),
            row -> List.of(Units.bytes(row.bytes()), row.key()));
    return Exit.DONE;
  }
}
