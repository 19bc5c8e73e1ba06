package dev.keystamp.cli;

import dev.keystamp.spi.inspect.InspectedCache;
import picocli.CommandLine.Command;

@Command(
    name = "script",
    description =
        "Prints, as JSON, the script with which any Redis client invalidates a cache's keys.")
final class ScriptCommand extends CacheCommand {
  @Override
  Exit run(Session session, InspectedCache cache) {
    session.terminal().json(cache.invalidationScript());
    return Exit.DONE;
  }
}
