package dev.keystamp.cli;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.engine.event.ChangeFeed;
import dev.keystamp.internal.store.Channels.Change;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Event;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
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
  private List<Long> epochs = List.of();
  private boolean away;

  @Override
  Exit run(Session session, StoredCache cache) throws InterruptedException {
    Terminal terminal = session.terminal();
    ChangeFeed feed = cache.follow(expiries, this::hear);
    try (feed) {
      epochs = epochsOf(cache);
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
          check(cache, terminal);
          nextCheck = System.nanoTime() + CHECK_NANOS;
        }
      }
    }
    return Exit.DONE;
  }

  /** Once any listener has asked for expiries, all get them. */
  private void hear(Change change) {
    if (expiries || change.kind() != Event.EXPIRED) {
      offer(rowOf(change));
    }
  }

  private void offer(Row row) {
    if (!backlog.offer(row)) {
      dropped.incrementAndGet();
    }
  }

  /** Looks for what no message tells: a clear, an outage, and changes that did not fit. */
  private void check(StoredCache cache, Terminal terminal) {
    long lost = dropped.getAndSet(0);
    if (lost > 0) {
      terminal.note(lost + " changes came faster than they were read, and are left out.");
    }
    try {
      List<Long> before = epochs;
      List<Long> after = epochsOf(cache);
      if (IntStream.range(0, after.size())
          .anyMatch(i -> before.get(i) != 0 && !before.get(i).equals(after.get(i)))) {
        offer(new Row(now(), "cleared", null, null, null, null));
      }
      epochs = after;
      if (away) {
        terminal.note("Redis is back. Changes of the last moments may be missing.");
      }
      away = false;
    } catch (RedisAccessException e) {
      if (!(e instanceof RedisUnavailableException)) {
        throw e;
      }
      if (!away) {
        terminal.note(e.getMessage() + ". Still watching.");
      }
      away = true;
    }
  }

  private static List<Long> epochsOf(StoredCache cache) {
    return cache.controls().stream().map(Control::epoch).toList();
  }

  private static Row rowOf(Change change) {
    String event =
        switch (change.kind()) {
          case Event.CREATED -> "created";
          case Event.UPDATED -> "updated";
          case Event.REMOVED -> "removed";
          default -> "expired";
        };
    String key = KeyForms.print(KeyForms.of(change.redisKey().name()));
    Envelope value = change.value();
    if (value == null) {
      return new Row(now(), event, key, null, null, null);
    }
    byte[] bytes = value.bytes();
    String type = ValueCodec.describe(bytes, value.payloadAt(), bytes.length - value.payloadAt());
    return new Row(now(), event, key, value.version(), bytes.length, type);
  }

  private static String now() {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
  }
}
