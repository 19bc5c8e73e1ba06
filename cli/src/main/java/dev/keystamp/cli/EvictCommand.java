package dev.keystamp.cli;

import dev.keystamp.RedisAccessException;
import dev.keystamp.spi.inspect.InspectedCache;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "evict",
    description = {
      "Evicts entries by key or by index key.",
      "As with invalidate and removeAllBy, loads in flight are voided, near caches drop their copies, and no CacheWriter is called."
    },
    footer = KeyOptions.HELP)
final class EvictCommand extends CacheCommand {
  @Parameters(index = "1..*", paramLabel = "KEY", description = "The keys.")
  List<String> typed = new ArrayList<>();

  @Mixin final KeyOptions keys = new KeyOptions();

  @Option(
      names = "--stdin",
      description = "Read keys from standard input, one a line. A key with no entry is no error.")
  boolean stdin;

  @Override
  Exit run(Session session, InspectedCache cache) throws IOException, InterruptedException {
    if (stdin != typed.isEmpty()) {
      throw new Failure(Exit.MISUSE, "Give either keys or --stdin. To evict all, use clear.");
    }
    Evictor evictor = new Evictor(cache, keys, session.terminal());
    if (stdin) {
      feed(new Lines(session.in()), evictor, session.terminal());
    } else {
      evictor.evict(typed);
    }
    if (evictor.anyRefused()) {
      return Exit.MISUSE;
    }
    return evictor.anyMissing() && !stdin ? Exit.NEGATIVE : Exit.DONE;
  }

  private static void feed(Lines lines, Evictor evictor, Terminal terminal)
      throws IOException, InterruptedException {
    for (List<Lines.Line> batch = lines.next(); !batch.isEmpty(); batch = lines.next()) {
      List<String> keys = new ArrayList<>();
      for (Lines.Line line : batch) {
        if (line.tooLong()) {
          evictor.refuse("line " + line.number() + " is too long for a key.");
        } else if (!line.text().isEmpty()) {
          keys.add(line.text());
        }
      }
      try {
        evictor.evict(keys);
      } catch (RedisAccessException | Failure e) {
        terminal.note("Stopped. Send the input again from line " + batch.get(0).number() + ".");
        throw e;
      }
    }
  }
}
