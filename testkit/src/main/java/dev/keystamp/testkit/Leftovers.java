package dev.keystamp.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The processes and directories that the kit made. What a test leaves behind goes at JVM exit. */
final class Leftovers {
  private static final Set<Process> PROCESSES = ConcurrentHashMap.newKeySet();
  private static final Set<Path> DIRECTORIES = ConcurrentHashMap.newKeySet();
  private static final Set<Runnable> AT_EXIT = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Leftovers::removeAll, "keystamp-testkit-exit"));
  }

  private Leftovers() {}

  static Process start(ProcessBuilder builder) {
    try {
      Process process = builder.start();
      PROCESSES.add(process);
      return process;
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot run " + builder.command().get(0) + ". Is it installed?", e);
    }
  }

  /** Sends SIGKILL, and returns once the process is gone, even on an interrupted thread. */
  static void kill(Process process) {
    // Process.destroyForcibly would also close the pipes, losing output that is still in them.
    process.toHandle().destroyForcibly();
    process.onExit().join();
    PROCESSES.remove(process);
  }

  /** Runs a step at JVM exit, before the processes are killed. */
  static void runAtExit(Runnable step) {
    AT_EXIT.add(step);
  }

  static void forget(Runnable step) {
    AT_EXIT.remove(step);
  }

  static Path newDirectory() {
    try {
      Path directory = Files.createTempDirectory("keystamp-testkit-");
      DIRECTORIES.add(directory);
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void delete(Path directory) {
    if (!DIRECTORIES.remove(directory)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void removeAll() {
    AT_EXIT.forEach(Runnable::run);
    PROCESSES.forEach(Leftovers::kill);
    DIRECTORIES.forEach(Leftovers::delete);
  }
}
