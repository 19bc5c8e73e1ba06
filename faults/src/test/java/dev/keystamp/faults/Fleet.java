package dev.keystamp.faults;

import dev.keystamp.testkit.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** The client JVMs of a run. The one in the first seat has no near cache, and the others have. */
final class Fleet implements AutoCloseable {
  static final int SIZE = 3;
  static final Duration PATIENCE = Duration.ofSeconds(45);

  private record Member(int number, ChildJvm jvm) {}

  private final Member[] seats = new Member[SIZE];
  private final IntFunction<String> urls;
  private final Path directory;
  private final long seed;
  private final History history;
  private int started;
  private int round;

  Fleet(IntFunction<String> urls, Path directory, long seed, History history) {
    this.urls = urls;
    this.directory = directory;
    this.seed = seed;
    this.history = history;
  }

  void start() {
    for (int seat = 0; seat < SIZE; seat++) {
      launch(seat);
    }
    for (int seat = 0; seat < SIZE; seat++) {
      awaitStart(seat);
    }
  }

  ChildJvm jvm(int seat) {
    return seats[seat].jvm();
  }

  /** Kills the client in the last seat and starts another. The rest live long enough to leak. */
  void replaceLast() {
    retire(seats[SIZE - 1]);
    launch(SIZE - 1);
    awaitStart(SIZE - 1);
  }

  /** Redis is ready now. Waits until every client works again, and notes how long that took. */
  void awaitRecovery(String fault) {
    long ready = System.nanoTime();
    round++;
    List.of(seats).forEach(member -> member.jvm().send(Integer.toString(round)));
    for (Member member : seats) {
      Span span = new Span(ready, Long.parseLong(member.jvm().readLine(PATIENCE)));
      history.recoveries.add(new History.Recovery(fault, member.number(), span));
    }
    List.of(seats).forEach(member -> member.jvm().send("usage"));
    for (Member member : seats) {
      history.usage.get(member.number()).add(Usage.parse(member.jvm().readLine()));
    }
  }

  /** Has each client close its manager, and collects the histories. */
  void stop() {
    List.of(seats).forEach(member -> member.jvm().send("stop"));
    for (int seat = 0; seat < SIZE; seat++) {
      Member member = seats[seat];
      history.afterClose.put(member.number(), Usage.parse(member.jvm().readLine()));
      retire(member);
      seats[seat] = null;
    }
  }

  private void launch(int seat) {
    int number = started++;
    ChildJvm jvm =
        ChildJvm.start(
            List.of("-Xmx96m", "-Dorg.slf4j.simpleLogger.showDateTime=true"),
            Client.class,
            urls.apply(seat),
            directory.toString(),
            Integer.toString(number),
            Integer.toString(seat),
            Long.toString(seed));
    seats[seat] = new Member(number, jvm);
    history.usage.put(number, new ArrayList<>());
  }

  private void awaitStart(int seat) {
    history.beforeOpen.put(seats[seat].number(), Usage.parse(jvm(seat).readLine()));
  }

  private void retire(Member member) {
    member.jvm().kill();
    long gone = System.nanoTime();
    try (ChildJvm jvm = member.jvm()) {
      Files.writeString(directory.resolve("client-" + member.number() + ".log"), jvm.errorOutput());
      for (int thread = 0; thread <= Client.WORKERS; thread++) {
        Path file = Client.historyOf(directory, member.number(), thread);
        history.calls.addAll(Recorder.read(file, member.number(), gone));
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    for (Member member : seats) {
      if (member != null) {
        retire(member);
      }
    }
  }
}
