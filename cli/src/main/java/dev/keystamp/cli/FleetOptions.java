package dev.keystamp.cli;

import dev.keystamp.spi.observe.Fleet;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The options of commands that ask the running JVMs. */
final class FleetOptions {
  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      description = "How long to wait for a JVM that does not answer (default: 4).")
  int seconds = 4;

  Duration patience() {
    if (seconds < 1 || seconds > 30) {
      throw new Failure(Exit.MISUSE, "--wait must be from 1 to 30.");
    }
    return Duration.ofSeconds(seconds);
  }

  /** Fails if no JVM is on the roster. */
  Fleet ask(Session session) {
    Fleet fleet = session.monitor().fleet(patience());
    if (fleet.jvms().isEmpty() && fleet.silent().isEmpty()) {
      throw new Failure(
          Exit.NEGATIVE,
          "No JVM is using the prefix '%s'. Those of release 0.1.0 do not show."
              .formatted(session.inspector().prefix()));
    }
    if (!fleet.silent().isEmpty()) {
      session
          .terminal()
          .note(
              "The figures leave out JVMs that are paused, cut off or lately dead: %d did not answer."
                  .formatted(fleet.silent().size()));
    }
    return fleet;
  }
}
