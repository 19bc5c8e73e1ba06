package dev.keystamp.cli;

import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.Inspector;
import dev.keystamp.spi.observe.Monitor;
import java.io.InputStream;

/** What a command works with. */
record Session(Inspector inspector, Monitor monitor, InputStream in, Terminal terminal) {

  /** Opens a cache that Redis knows, so that a misspelt name is not taken for an empty cache. */
  InspectedCache existing(String name) {
    return inspector
        .open(name)
        .orElseThrow(
            () ->
                new Failure(
                    Exit.NEGATIVE,
                    "Redis has no cache '%s' under the prefix '%s': nothing was stored in it, or Redis lost it all. See: keystamp list"
                        .formatted(name, inspector.prefix())));
  }
}
