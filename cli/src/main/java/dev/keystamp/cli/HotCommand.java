package dev.keystamp.cli;

import dev.keystamp.spi.inspect.StoredKey;
import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.Fleet;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "hot",
    description = {
      "Prints the keys that all JVMs looked up most in the last one to two minutes.",
      "The numbers are estimates from a sample of the look-ups, near hits included."
    })
final class HotCommand extends Subcommand {
  private static final int KEYS = 20;

  record Row(String key, long lookUps, double share) {}

  @Parameters(index = "0", paramLabel = "CACHE", description = CacheCommand.NAME)
  String name = "";

  @Mixin final FleetOptions options = new FleetOptions();

  @Override
  Exit run(Session session) {
    Fleet fleet = options.ask(session);
    CacheCounts counts = fleet.recentCounts().get(name);
    if (counts == null) {
      throw new Failure(Exit.NEGATIVE, "No JVM has the cache '" + name + "'. See: keystamp fleet");
    }
    long all = Math.max(1, counts.hits() + counts.misses());
    List<Row> rows =
        fleet.hotKeys(name).stream()
            .limit(KEYS)
            .map(
                hot ->
                    new Row(
                        KeyForms.print(new StoredKey(hot.key())),
                        hot.lookUps(),
                        Math.min(1, (double) hot.lookUps() / (double) all)))
            .toList();
    if (rows.isEmpty()) {
      throw new Failure(Exit.NEGATIVE, "No key of '" + name + "' stands out.");
    }
    session
        .terminal()
        .table(
            rows,
            List.of("LOOK-UPS", "SHARE", "KEY"),
            row -> Terminal.cells(row.lookUps(), Units.percent(row.share()), row.key()));
    return Exit.DONE;
  }
}
