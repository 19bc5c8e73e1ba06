package dev.keystamp.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Finds and runs the system's programs. */
final class Programs {
  static final String SERVER_VARIABLE = "REDIS_SERVER_BIN";

  private Programs() {}

  /** Returns the Redis or Valkey server that this environment offers. */
  static String redisServer(Map<String, String> environment) {
    String chosen = environment.getOrDefault(SERVER_VARIABLE, "");
    List<String> names =
        chosen.isEmpty() ? List.of("redis-server", "valkey-server") : List.of(chosen);
    for (String name : names) {
      for (String directory : environment.getOrDefault("PATH", "").split(File.pathSeparator, -1)) {
        Path candidate = Path.of(directory).resolve(name);
        if (Files.isRegularFile(candidate) && Files.isExecutable(candidate)) {
          return candidate.toAbsolutePath().toString();
        }
      }
    }
    throw new IllegalStateException(
        ("Cannot find %s. Install a server (apt install redis-server, or brew install redis), or"
                + " set %s to the path of one.")
            .formatted(String.join(" or ", names), SERVER_VARIABLE));
  }

  static void suspend(Process process) {
    signal(process, "STOP");
  }

  static void resume(Process process) {
    signal(process, "CONT");
  }

  private static void signal(Process process, String signal) {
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
