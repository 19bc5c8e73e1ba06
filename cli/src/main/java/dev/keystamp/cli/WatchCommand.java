package dev.keystamp.cli;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.spi.inspect.InspectedCache;
import dev.keystamp.spi.inspect.Watch;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "watch", description = "Prints a cache's changes as they happen, until Ctrl-C.")
final class WatchCommand extends CacheCommand {
  private static final int BACKLOG = 10_000;
  private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** One line of output. A clear has no key, and only a write has the rest. */
  record Row(
      String time,
      String event,
      @Nullable String key,
      @Nullable Long version,
      @Nullable Integer bytes,
      @Nullable String className) {

    String line() {
      return "%-24s  %-7s".formatted(time, event)
          + (key == null ? "" : "  " + key)
          + (bytes == null
              ? ""
              : "  v%d  %s  %s".formatted(version, Units.bytes(bytes), className));
    }
  }

  @Option(
      names = {"-n", "--count"},
      paramLabel = "N",
      description = "Stop after this many changes.")
  long count = Long.MAX_VALUE;

  @Option(
      names = "--expiries",
      description = "Report expiries too. Redis then keeps a copy of each entry that has a TTL.")
  boolean expiries;

  private final BlockingQueue<Row> backlog = new ArrayBlockingQueue<>(BACKLOG);
  private final AtomicLong dropped = new AtomicLong();
  private boolean away;

  @Override
  Exit run(Session session, InspectedCache cache) throws InterruptedException {
    Terminal terminal = session.terminal();
    try (Watch watch = cache.watch(expiries, change -> offer(rowOf(change)))) {
      terminal.note("Watching '" + name + "'.");
      long nextCheck = System.nanoTime() + CHECK_NANOS;
      long printed = 0;
      while (printed < count && terminal.heard()) {
        Row row = backlog.poll(nextCheck - System.nanoTime(), TimeUnit.NANOSECONDS);
        if (row != null) {
          terminal.result(row, List.of(row.line()));
          printed++;
        }
        if (System.nanoTime() - nextCheck >= 0) {
          check(watch, terminal);
          nextCheck = System.nanoTime() + CHECK_NANOS;
        }
      }
    }
    return Exit.DONE;
  }

  private void offer(Row row) {
    if (!backlog.offer(row)) {
      dropped.incrementAndGet();
    }
  }

  /** Looks for what no message tells: a clear, an outage, and changes that did not fit. */
  private void check(Watch watch, Terminal terminal) {
    long lost = dropped.getAndSet(0);
    if (lost > 0) {
      terminal.note(lost + " changes came faster than they were read, and are left out.");
    }
    try {
      if (watch.clearedSinceAsked()) {
        offer(new Row(now(), "cleared", null, null, null, null));
      }
      if (away) {
        terminal.note("Redis is back. Changes of the last moments may be missing.");
      }
      away = false;
    } catch (RedisUnavailableException e) {
      if (!away) {
        terminal.note(e.getMessage() + ". Still watching.");
      }
      away = true;
    }
  }

  private static Row rowOf(Watch.Change change) {
    String event = Units.word(change.kind());
    String key = KeyForms.print(change.key());
    Watch.Value value = change.value();
    return value == null
        ? new Row(now(), event, key, null, null, null)
        : new Row(now(), event, key, value.version(), value.bytes(), value.className());
  }

  private static String now() {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
  }
}
