package dev.keystamp.cli;

import dev.keystamp.spi.observe.CacheCounts;
import dev.keystamp.spi.observe.CacheReport;
import dev.keystamp.spi.observe.CacheReport.NearWait;
import dev.keystamp.spi.observe.Fleet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "fleet",
    description = {
      "Shows the running JVMs, each cache's hit rate across them, and who slows writes.",
      "Rates and waits cover the last one to two minutes."
    })
final class FleetCommand extends Subcommand {
  /** All rows say what kind they are, for those who read JSON. A silent JVM has only an id. */
  record JvmRow(
      String kind,
      String id,
      @Nullable String name,
      @Nullable String version,
      List<String> caches,
      List<String> nearLeases,
      long nearEntries,
      long waitedMillis,
      long owedInvalidations) {}

  record CacheRow(
      String kind,
      String cache,
      long hits,
      long misses,
      @Nullable Double hitRate,
      long puts,
      long removals,
      long verified,
      long different) {}

  record WaitRow(String kind, String jvm, long writes, long totalMillis, long longestMillis) {}

  @Mixin final FleetOptions options = new FleetOptions();

  @Option(
      names = "--every",
      paramLabel = "SECONDS",
      description = "Ask again after each pause of this length, until Ctrl-C.")
  int every;

  @Override
  Exit run(Session session) throws InterruptedException {
    if (every < 0) {
      throw new Failure(Exit.MISUSE, "--every must not be negative.");
    }
    print(session.terminal(), options.ask(session));
    while (every > 0 && session.terminal().heard()) {
      Thread.sleep(Duration.ofSeconds(every).toMillis());
      session.terminal().gap();
      print(session.terminal(), options.ask(session));
    }
    return Exit.DONE;
  }

  private static void print(Terminal terminal, Fleet fleet) {
    List<JvmRow> jvms = new ArrayList<>(fleet.jvms().stream().map(FleetCommand::rowOf).toList());
    fleet
        .silent()
        .forEach(
            id -> jvms.add(new JvmRow("silent", id, null, null, List.of(), List.of(), 0, 0, 0)));
    terminal.table(
        jvms,
        List.of("JVM", "VERSION", "CACHES", "NEAR LEASES", "NEAR ENTRIES", "WAITED", "OWED"),
        FleetCommand::cellsOf);

    List<CacheRow> caches = new ArrayList<>();
    fleet
        .recentCounts()
        .forEach((cache, counts) -> caches.add(rowOf(cache, counts, fleet.reportsOf(cache))));
    terminal.gap();
    terminal.table(
        caches,
        List.of("CACHE", "HIT RATE", "HITS", "MISSES", "PUTS", "REMOVALS", "DIFFERENT"),
        row ->
            Terminal.cells(
                row.cache(),
                row.hitRate() == null ? "-" : Units.percent(row.hitRate()),
                row.hits(),
                row.misses(),
                row.puts(),
                row.removals(),
                row.verified() == 0 ? "-" : row.different() + " of " + row.verified()));

    if (!fleet.nearWaits().isEmpty()) {
      terminal.gap();
      terminal.table(
          fleet.nearWaits().stream().map(FleetCommand::rowOf).toList(),
          List.of("WRITES WAITED FOR", "WRITES", "IN ALL", "LONGEST"),
          row ->
              Terminal.cells(
                  row.jvm(),
                  row.writes(),
                  Units.millis(row.totalMillis()),
                  Units.millis(row.longestMillis())));
    }
  }

  private static JvmRow rowOf(Fleet.Jvm jvm) {
    List<CacheReport> caches = jvm.caches();
    return new JvmRow(
        "jvm",
        jvm.id(),
        jvm.name(),
        jvm.version(),
        caches.stream().map(CacheReport::name).distinct().sorted().toList(),
        caches.stream().filter(CacheReport::nearLease).map(CacheReport::name).sorted().toList(),
        caches.stream().mapToLong(CacheReport::nearSize).sum(),
        caches.stream()
            .flatMap(cache -> cache.nearWaits().stream())
            .map(NearWait::total)
            .reduce(Duration.ZERO, Duration::plus)
            .toMillis(),
        caches.stream().mapToLong(CacheReport::pendingInvalidations).sum());
  }

  private static List<String> cellsOf(JvmRow row) {
    return row.name() == null
        ? Terminal.cells(row.id() + " (silent)", "?", "?", "?", "?", "?", "?")
        : Terminal.cells(
            row.name(),
            String.valueOf(row.version()),
            row.caches().size(),
            row.nearLeases().size(),
            row.nearEntries(),
            Units.millis(row.waitedMillis()),
            row.owedInvalidations());
  }

  private static CacheRow rowOf(String cache, CacheCounts counts, List<CacheReport> reports) {
    Double rate = Double.isNaN(counts.hitRate()) ? null : counts.hitRate();
    return new CacheRow(
        "cache",
        cache,
        counts.hits(),
        counts.misses(),
        rate,
        counts.puts(),
        counts.removals(),
        reports.stream().mapToLong(CacheReport::verified).sum(),
        reports.stream().mapToLong(CacheReport::different).sum());
  }

  private static WaitRow rowOf(NearWait wait) {
    return new WaitRow(
        "wait", wait.jvm(), wait.writes(), wait.total().toMillis(), wait.longest().toMillis());
  }
}
