package dev.keystamp.cli;

import dev.keystamp.cli.StoredCache.Glimpse;
import dev.keystamp.internal.store.Pages;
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
  Exit run(Session session, StoredCache cache) {
    Terminal terminal = session.terminal();
    Progress progress = new Progress(terminal);
    Pages pages = cache.store().keys(cache.store().partitions());
    Exit exit = Exit.NEGATIVE;
    long seen = 0;
    while (!pages.finished() && terminal.heard()) {
      for (Glimpse entry : cache.nextLive(pages)) {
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
