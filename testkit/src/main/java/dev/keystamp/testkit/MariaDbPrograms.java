package dev.keystamp.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs MariaDB, with none of the machine's option files. */
final class MariaDbPrograms implements DatabasePrograms {
  private static final String LOGIN_FILE = "login.sql";
  private static final String LOGIN =
      """
      set sql_log_bin = 0;
      create user if not exists '%1$s'@'%%' identified by '%2$s';
      grant all on *.* to '%1$s'@'%%' with grant option;
      """
          .formatted(Database.USER, Database.PASSWORD);

  @Override
  public void initialize(Path directory) {
    try {
      Files.writeString(directory.resolve(LOGIN_FILE), LOGIN);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> command = program("mariadb-install-db", directory);
    command.add("--skip-test-db");
    Programs.run(new ProcessBuilder(command).directory(directory.toFile()));
  }

  @Override
  public List<String> command(Path directory, int port, List<String> options) {
    List<String> command = program("mariadbd", directory);
    command.addAll(List.of("--bind-address=" + Loopback.HOST, "--port=" + port));
    command.addAll(List.of("--socket=mariadb.sock", "--pid-file=mariadb.pid"));
    command.addAll(List.of("--init-file=" + directory.resolve(LOGIN_FILE), "--server-id=1"));
    command.add("--character-set-server=utf8mb4");
    if (Programs.runsAsRoot()) {
      command.add("--user=root");
    }
    options.forEach(option -> command.add("--" + option));
    return command;
  }

  private static List<String> program(String name, Path directory) {
    return new ArrayList<>(
        List.of(
            Programs.databaseProgram(name, "MARIADB_BIN_DIR", List.of("/usr/sbin")),
            "--no-defaults",
            "--datadir=" + directory.resolve("data"),
            "--skip-name-resolve",
            "--innodb-buffer-pool-size=32M",
            "--innodb-log-file-size=8M",
            // Written at each commit, so that it outlives the process, but never synced.
            "--innodb-flush-log-at-trx-commit=2",
            "--debug-no-sync"));
  }

  @Override
  public String readyLine() {
    return "ready for connections";
  }

  @Override
  public String crashSignal() {
    return "KILL";
  }

  @Override
  public String subprotocol() {
    return "mariadb";
  }

  @Override
  public String systemDatabase() {
    return "mysql";
  }
}
