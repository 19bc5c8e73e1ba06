package dev.keystamp.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds and runs the system's programs. */
final class Programs {
  static final String SERVER_VARIABLE = "REDIS_SERVER_BIN";

  private Programs() {}

  /** Returns the Redis or Valkey server that this environment offers. */
  static String redisServer(Map<String, String> environment) {
    String chosen = environment.getOrDefault(SERVER_VARIABLE, "");
    List<String> names =
        chosen.isEmpty() ? List.of("redis-server", "valkey-server") : List.of(chosen);
    return find(names, path(environment))
        .orElseThrow(
            () ->
                new IllegalStateException(
                    ("Cannot find %s. Install a server (apt install redis-server, or brew install"
                            + " redis), or set %s to the path of one.")
                        .formatted(String.join(" or ", names), SERVER_VARIABLE)));
  }

  /** Looks in the directory that a variable names, or else on the PATH and in the usual places. */
  static String databaseProgram(String name, String variable, List<String> usualDirectories) {
    String chosen = System.getenv().getOrDefault(variable, "");
    List<String> directories =
        chosen.isEmpty()
            ? Stream.concat(path(System.getenv()).stream(), usualDirectories.stream()).toList()
            : List.of(chosen);
    return find(List.of(name), directories)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    ("Cannot find %s. Install the servers (apt install postgresql mariadb-server),"
                            + " or set %s to the directory that has it.")
                        .formatted(name, variable)));
  }

  private static List<String> path(Map<String, String> environment) {
    return List.of(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1));
  }

  private static Optional<String> find(List<String> names, List<String> directories) {
    return names.stream()
        .flatMap(name -> directories.stream().map(directory -> Path.of(directory).resolve(name)))
        .filter(candidate -> Files.isRegularFile(candidate) && Files.isExecutable(candidate))
        .map(program -> program.toAbsolutePath().toString())
        .findFirst();
  }

  static boolean runsAsRoot() {
    return "root".equals(System.getProperty("user.name"));
  }

  static void suspend(Process process) {
    signal(process, "STOP");
  }

  static void resume(Process process) {
    signal(process, "CONT");
  }

  /** Signals a process, and then those of its children that are still there. */
  static void signalTree(Process process, String signal) {
    signal(process, signal);
    String children = process.descendants().map(child -> " " + child.pid()).collect(joining());
    run(new ProcessBuilder("sh", "-c", "kill -" + signal + children + " || true"));
  }

  static void signal(Process process, String signal) {
    if (!process.isAlive()) {
      throw new IllegalStateException("Process " + process.pid() + " has ended");
    }
    run(new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid()));
  }

  /** Runs a short command to its end, and throws with its output if it fails. */
  static void run(ProcessBuilder command) {
    Process process = Leftovers.start(command.redirectErrorStream(true));
    try (InputStream stream = process.getInputStream()) {
      process.getOutputStream().close();
      String output = new String(stream.readAllBytes(), UTF_8);
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(String.join(" ", command.command()) + " failed: " + output);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Leftovers.kill(process);
    }
  }
}
