package dev.keystamp.cli;

import dev.keystamp.spi.inspect.EntrySize;
import dev.keystamp.spi.inspect.InspectedCache;
import java.util.Iterator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "keys", description = "Prints a cache's keys in the form that show and evict take.")
final class KeysCommand extends CacheCommand {
  record Row(String key) {}

  @Option(
      names = {"-c", "--containing"},
      paramLabel = "TEXT",
      description = "Print only the keys that contain this text.")
  String containing = "";

  @Override
  Exit run(Session session, InspectedCache cache) {
    Terminal terminal = session.terminal();
    Progress progress = new Progress(terminal);
    Iterator<List<EntrySize>> pages = cache.entries();
    Exit exit = Exit.NEGATIVE;
    long seen = 0;
    while (pages.hasNext() && terminal.heard()) {
      for (EntrySize entry : pages.next()) {
        String key = KeyForms.print(entry.key());
        seen++;
        if (key.contains(containing)) {
          terminal.result(new Row(key), List.of(key));
          exit = Exit.DONE;
        }
      }
      long soFar = seen;
      progress.report(() -> "Scanning: " + soFar + " entries so far");
    }
    return exit;
  }
}
