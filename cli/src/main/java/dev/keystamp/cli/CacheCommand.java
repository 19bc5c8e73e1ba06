package dev.keystamp.cli;

import dev.keystamp.spi.inspect.InspectedCache;
import java.io.IOException;
import picocli.CommandLine.Parameters;

/** A command for one cache, which must exist. */
abstract class CacheCommand extends Subcommand {
  static final String NAME = "The cache's name, as list prints it.";

  @Parameters(index = "0", paramLabel = "CACHE", description = NAME)
  String name = "";

  abstract Exit run(Session session, InspectedCache cache) throws IOException, InterruptedException;

  @Override
  final Exit run(Session session) throws IOException, InterruptedException {
    try (InspectedCache cache = session.existing(name)) {
      return run(session, cache);
    }
  }
}
