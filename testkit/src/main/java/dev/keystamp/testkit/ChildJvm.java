package dev.keystamp.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * A second JVM that runs a main class from this JVM's class path, and talks in lines of UTF-8 over
 * its standard input and output. Its standard error is kept, and shown when a wait fails.
 */
public final class ChildJvm implements AutoCloseable {
  private static final List<String> FLAGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-Dfile.encoding=UTF-8",
          "-Dstdout.encoding=UTF-8",
          "-Dstderr.encoding=UTF-8");

  private final Path directory = Leftovers.newDirectory();
  private final Path errorFile = directory.resolve("stderr");
  private final String name;
  private final Process process;

  /** The child's lines, and then an empty value for the end of its output. */
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

  private ChildJvm(String name, List<String> command) {
    this.name = name;
    this.process = Leftovers.start(new ProcessBuilder(command).redirectError(errorFile.toFile()));
  }

  /** Starts {@code mainClass} with arguments. */
  public static ChildJvm start(Class<?> mainClass, String... args) {
    return start(List.of(), mainClass, args);
  }

  /** Starts {@code mainClass} with JVM options, such as {@code -Xmx32m}, and arguments. */
  public static ChildJvm start(List<String> jvmOptions, Class<?> mainClass, String... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(FLAGS);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(jvmOptions);
    command.add(mainClass.getName());
    command.addAll(List.of(args));
    ChildJvm child = new ChildJvm(mainClass.getName(), command);
    Daemons.start("child-" + child.pid(), child::collectLines);
    return child;
  }

  private void collectLines() {
    try (BufferedReader output = process.inputReader(UTF_8)) {
      output.lines().forEach(line -> lines.add(Optional.of(line)));
    } catch (IOException | UncheckedIOException ignored) {
      // A broken pipe ends the output like any other exit.
    } finally {
      lines.add(Optional.empty());
    }
  }

  /** Returns the child's process id. */
  public long pid() {
    return process.pid();
  }

  /** Writes a line to the child's standard input. */
  public void send(String line) {
    try {
      Writer input = process.outputWriter(UTF_8);
      input.write(line + "\n");
      input.flush();
    } catch (IOException e) {
      throw new IllegalStateException(describe("takes no more input"), e);
    }
  }

  /** Sends a line, and returns the next line of output. */
  public String ask(String line) {
    send(line);
    return readLine();
  }

  /** Returns the next line of output, waiting 45 seconds at most. */
  public String readLine() {
    return readLine(Await.PATIENCE);
  }

  /** Returns the next line of output, and throws if time runs out or the output ends first. */
  public String readLine(Duration timeout) {
    return pollLine(timeout)
        .orElseThrow(() -> new IllegalStateException(describe("printed no line in " + timeout)));
  }

  /** Returns the next line of output if one comes in time, and throws if the output ends first. */
  public Optional<String> pollLine(Duration timeout) {
    Optional<Optional<String>> next =
        Await.unchecked(() -> Optional.ofNullable(lines.poll(timeout.toNanos(), NANOSECONDS)));
    if (next.isPresent() && next.get().isEmpty()) {
      lines.add(Optional.empty());
      throw new IllegalStateException(describe("has ended its output"));
    }
    return next.flatMap(line -> line);
  }

  /** Closes the child's standard input, which it then reads to the end. */
  public void closeInput() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the exit code, waiting 45 seconds at most. */
  public int awaitExit() {
    return awaitExit(Await.PATIENCE);
  }

  /** Returns the exit code, and throws if time runs out first. */
  public int awaitExit(Duration timeout) {
    if (!Await.unchecked(() -> process.waitFor(timeout.toNanos(), NANOSECONDS))) {
      throw new IllegalStateException(describe("did not exit in " + timeout));
    }
    return process.exitValue();
  }

  /** Returns what the child has written to standard error so far. */
  public String errorOutput() {
    try {
      return new String(Files.readAllBytes(errorFile), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Suspends every thread of the child with SIGSTOP, as a long garbage collection would. */
  public void pause() {
    Programs.suspend(process);
  }

  /** Lets a paused child go on. */
  public void resume() {
    Programs.resume(process);
  }

  /** Ends the child at once, without running its shutdown hooks. */
  public void kill() {
    Leftovers.kill(process);
  }

  /** Kills the child if it still runs. */
  @Override
  public void close() {
    kill();
    Leftovers.delete(directory);
  }

  private String describe(String problem) {
    return name + " (process " + pid() + ") " + problem + ". Standard error:\n" + errorOutput();
  }
}
