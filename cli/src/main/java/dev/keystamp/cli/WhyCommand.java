package dev.keystamp.cli;

import dev.keystamp.cli.KeyForms.Readings;
import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.MissReason;
import dev.keystamp.spi.inspect.StoredKey;
import dev.keystamp.spi.observe.MissCause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "why",
    description = "Says why a key has no entry, from what Redis and the running JVMs still know.",
    footer =
        "%nPlain text such as 42 can mean several keys. Those of which something is known are shown.")
final class WhyCommand extends CacheCommand {
  record Row(
      String key, String cause, @Nullable String at, @Nullable String jvm, String explanation) {

    List<String> lines() {
      return List.of(
          key + ": " + cause + (at == null ? "" : " at " + at) + (jvm == null ? "" : " by " + jvm),
          "  " + explanation);
    }
  }

  @Parameters(index = "1", paramLabel = "KEY", description = "The entry's key.")
  String typed = "";

  @Option(
      names = {"-t", "--type"},
      paramLabel = "TYPE",
      description = KeyOptions.TYPES)
  KeyForms.Type type = KeyForms.Type.AUTO;

  @Mixin final FleetOptions options = new FleetOptions();

  @Override
  Exit run(Session session, InspectedCache cache) {
    Readings readings = KeyForms.read(typed, type, cache::keyOf);
    Map<StoredKey, MissReason> reasons = cache.explainMisses(readings.all(), options.patience());
    List<Row> rows = new ArrayList<>();
    for (StoredKey key : readings.all()) {
      MissReason reason = reasons.get(key);
      if (reason == null) {
        rows.add(
            new Row(
                KeyForms.print(key),
                "cached",
                null,
                null,
                "It has an entry now. A JVM that misses it has another schema, prefix or shape of its class."));
      } else if (reason.traced()) {
        rows.add(rowOf(KeyForms.print(key), reason));
      }
    }
    if (rows.isEmpty()) {
      // With no trace of any reading, claim no more than holds for all of them.
      reasons.values().stream()
          .max(Comparator.comparing(reason -> reason.cause() == MissCause.UNKNOWN))
          .ifPresent(reason -> rows.add(rowOf(typed, reason)));
    }
    rows.forEach(row -> session.terminal().result(row, row.lines()));
    return Exit.DONE;
  }

  private static Row rowOf(String key, MissReason reason) {
    Instant at = reason.at();
    return new Row(
        key,
        Units.word(reason.cause()),
        at == null ? null : at.toString(),
        reason.jvm(),
        reason.explanation());
  }
}
