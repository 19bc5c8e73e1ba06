package dev.keystamp.cli;

import java.time.Duration;
import java.util.function.Supplier;

/** Says now and then how far a long task has come. A short one stays silent. */
final class Progress {
  private static final Duration INTERVAL = Duration.ofSeconds(2);

  private final Terminal terminal;
  private final long intervalNanos;
  private long last = System.nanoTime();

  Progress(Terminal terminal) {
    this(terminal, INTERVAL);
  }

  Progress(Terminal terminal, Duration interval) {
    this.terminal = terminal;
    this.intervalNanos = interval.toNanos();
  }

  void report(Supplier<String> state) {
    if (System.nanoTime() - last >= intervalNanos) {
      terminal.note(state.get());
      last = System.nanoTime();
    }
  }
}
