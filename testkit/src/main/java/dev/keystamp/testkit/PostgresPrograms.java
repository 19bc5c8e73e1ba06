package dev.keystamp.testkit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Runs PostgreSQL, which refuses to run as root and so runs as {@code nobody} then. */
final class PostgresPrograms implements DatabasePrograms {
  private static final String NOBODY = "65534";
  private static final List<String> OPTIONS =
      List.of(
          "listen_addresses=" + Loopback.HOST,
          "unix_socket_directories=",
          "dynamic_shared_memory_type=mmap",
          "shared_buffers=32MB",
          "max_connections=200",
          "fsync=off",
          "full_page_writes=off",
          "jit=off");

  @Override
  public void initialize(Path directory) {
    try {
      Path password = Files.writeString(directory.resolve("password"), Database.PASSWORD);
      if (Programs.runsAsRoot()) {
        Programs.run(new ProcessBuilder("chown", "-R", NOBODY, directory.toString()));
      }
      List<String> command = program("initdb", directory);
      command.addAll(List.of("--username=" + Database.USER, "--pwfile=" + password, "--auth=md5"));
      command.addAll(List.of("--encoding=UTF8", "--locale=C", "--no-sync", "--wal-segsize=1"));
      Programs.run(new ProcessBuilder(command).directory(directory.toFile()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public List<String> command(Path directory, int port, List<String> options) {
    List<String> command = program("postgres", directory);
    command.addAll(List.of("-p", Integer.toString(port)));
    Stream.concat(OPTIONS.stream(), options.stream())
        .forEach(option -> command.addAll(List.of("-c", option)));
    return command;
  }

  private static List<String> program(String name, Path directory) {
    List<String> command = new ArrayList<>();
    if (Programs.runsAsRoot()) {
      command.addAll(
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    command.add(Programs.databaseProgram(name, "POSTGRES_BIN_DIR", debianDirectories()));
    command.addAll(List.of("-D", directory.resolve("data").toString()));
    return command;
  }

  /** Debian keeps the server's programs off the PATH, in a directory for each version. */
  private static List<String> debianDirectories() {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    return Stream.of(Objects.requireNonNullElse(versions, new File[0]))
        .map(version -> version + "/bin")
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  @Override
  public String readyLine() {
    return "ready to accept connections";
  }

  /** SIGKILL would leave the backends running, and a segment of shared memory behind. */
  @Override
  public String crashSignal() {
    return "QUIT";
  }

  @Override
  public String subprotocol() {
    return "postgresql";
  }

  @Override
  public String systemDatabase() {
    return "postgres";
  }
}
