package dev.keystamp.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Launches a server. Readiness is read from the server's own log, never from the port: an answer
 * there could come from another process that took the port first.
 */
final class ServerProcess {
  static final String CONFIG_FILE = "redis.conf";
  private static final String LOG_FILE = "server.log";
  private static final List<String> READY =
      List.of("Ready to accept connections", "Sentinel ID is");

  private ServerProcess() {}

  static Process launch(Path directory, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Programs.redisServer(System.getenv()));
    command.add(directory.resolve(CONFIG_FILE).toString());
    command.addAll(arguments);
    command.addAll(List.of("--bind", Loopback.HOST, "--daemonize", "no"));
    command.addAll(List.of("--logfile", "", "--loglevel", "notice"));
    return launch("Redis", command, directory, READY);
  }

  /** Runs a server, and returns once it has logged one of the lines that say it is ready. */
  static Process launch(String name, List<String> command, Path directory, List<String> ready) {
    Process process =
        Leftovers.start(
            new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve(LOG_FILE).toFile()));
    try {
      Await.until(
          name + " to start",
          () -> !process.isAlive() || ready.stream().anyMatch(log(directory)::contains));
      if (process.isAlive()) {
        return process;
      }
      String log = log(directory);
      throw log.contains("Address already in use")
          ? new PortTakenException(log)
          : new IllegalStateException(name + " did not start:\n" + log);
    } catch (RuntimeException e) {
      Leftovers.kill(process);
      throw e;
    }
  }

  static String log(Path directory) {
    try {
      return new String(Files.readAllBytes(directory.resolve(LOG_FILE)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Another process bound the port before the server could. */
  static final class PortTakenException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    PortTakenException(String log) {
      super("Another process has the server's port:\n" + log);
    }
  }
}
