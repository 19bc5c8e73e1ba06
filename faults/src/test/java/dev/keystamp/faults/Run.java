package dev.keystamp.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Inflicts faults on working clients, one at a time, and keeps the history. */
final class Run {
  private static final int REPEATS = 6;
  private static final Duration BETWEEN_REPEATS = Duration.ofMillis(50);
  private static final Duration SOAK_CALM = Duration.ofSeconds(1);

  final Fleet fleet;
  private final History history = new History();
  private final Random random;
  private String current = "the start";

  private Run(Topology topology, Path directory, long seed) {
    random = new Random(seed);
    fleet = new Fleet(seat -> LeastAcl.login(topology.url(seat)), directory, seed, history);
  }

  /**
   * Runs the brief faults once or, given a length, rounds of all faults in random order until that
   * time is up. The clients' logs are kept under {@code target/faults}.
   */
  static History of(Topology.Kind kind, Duration length, long seed) throws IOException {
    Path directory =
        Files.createTempDirectory(Files.createDirectories(Path.of("target", "faults")), kind + "-");
    try (Topology topology = kind.start.apply(LeastAcl.options(directory))) {
      Run run = new Run(topology, directory, seed);
      try (Fleet fleet = run.fleet) {
        fleet.start();
        run.awaitRecovery();
        if (length.isZero()) {
          topology.faults().stream().filter(Fault::brief).forEach(run::inflict);
        } else {
          run.soak(new ArrayList<>(topology.faults()), System.nanoTime() + length.toNanos());
        }
        fleet.stop();
      }
      return run.history;
    }
  }

  private void soak(List<Fault> faults, long end) {
    faults.removeIf(fault -> !fault.name().matches(System.getProperty("soak.faults", ".*")));
    for (int i = 0; i < faults.size() || System.nanoTime() < end; i++) {
      if (i % faults.size() == 0) {
        Collections.shuffle(faults, random);
      }
      inflict(faults.get(i % faults.size()));
      sleep(SOAK_CALM);
    }
  }

  private void inflict(Fault fault) {
    current = fault.name();
    history.faults.put(System.nanoTime(), current);
    try {
      fault.script().accept(this);
      awaitRecovery();
    } catch (RuntimeException e) {
      throw new IllegalStateException("The run broke off at: " + current, e);
    }
  }

  /** Redis is ready now, so the clients must be soon. */
  void awaitRecovery() {
    fleet.awaitRecovery(current);
  }

  /** Runs something in which Redis may lose any key. */
  void lose(Runnable harm) {
    long start = System.nanoTime();
    harm.run();
    history.dataLosses.add(new Span(start, System.nanoTime()));
  }

  /** Runs something after which Redis has an older state, and waits for the clients. */
  void setBack(Runnable harm) {
    long start = System.nanoTime();
    harm.run();
    awaitRecovery();
    history.setbacks.add(new Span(start, System.nanoTime()));
  }

  /** Runs the replacement of a master that goes on serving, which clients have to notice. */
  void depose(Runnable replacement) {
    long start = System.nanoTime();
    replacement.run();
    history.twoMasters.add(new Span(start, System.nanoTime() + Limits.NOTICE.toNanos()));
  }

  void repeat(Runnable harm) {
    for (int i = 0; i < REPEATS; i++) {
      harm.run();
      sleep(BETWEEN_REPEATS);
    }
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void sleep(Duration length) {
    try {
      TimeUnit.NANOSECONDS.sleep(length.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
