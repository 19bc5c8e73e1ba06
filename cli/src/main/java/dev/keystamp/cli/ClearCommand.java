package dev.keystamp.cli;

import dev.keystamp.spi.inspect.InspectedCache;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "clear", description = "Empties a cache in Redis and in all near caches.")
final class ClearCommand extends CacheCommand {
  private static final long POLL_MILLIS = 50;

  record Result(String cleared) {}

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask for confirmation.")
  boolean confirmed;

  @Override
  Exit run(Session session, InspectedCache cache) throws IOException, InterruptedException {
    Terminal terminal = session.terminal();
    if (!confirmed) {
      confirm(session);
    }
    cache.clear();
    terminal.result(new Result(name), List.of("cleared " + name));
    Progress progress = new Progress(terminal);
    while (cache.littered()) {
      progress.report(
          () -> "Freeing the entries' memory. If you stop this, the application does it.");
      Thread.sleep(POLL_MILLIS);
    }
    return Exit.DONE;
  }

  private void confirm(Session session) throws IOException, InterruptedException {
    session
        .terminal()
        .note(
            "This removes every entry of '%s' under the prefix '%s' on %s. Type the cache's name to go on:"
                .formatted(
                    name,
                    session.inspector().prefix(),
                    String.join(", ", session.monitor().health().masters())));
    List<Lines.Line> answer = new Lines(session.in()).next();
    if (answer.isEmpty() || !answer.get(0).text().strip().equals(name.strip())) {
      throw new Failure(
          Exit.NEGATIVE, "Not confirmed, so nothing was cleared. Scripts pass --yes.");
    }
  }
}
