package dev.keystamp.testkit;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A real PostgreSQL or MariaDB on a free loopback port, with a temporary directory of its own. Get
 * one from {@link Dbms#start}, and put the product's JDBC driver on the class path.
 *
 * <p>A server that is not closed is stopped when the JVM exits. Any thread may use a server, but
 * only one at a time may kill, restart, freeze or thaw it.
 */
public final class DatabaseServer implements AutoCloseable {
  private static final int PORT_ATTEMPTS = 10;

  private final Dbms dbms;
  private final List<String> options;
  private final Path directory;
  private final int port;
  private final AtomicInteger databases = new AtomicInteger();
  private final Runnable atExit = this::kill;
  private volatile Process process;

  private DatabaseServer(Dbms dbms, List<String> options, Path directory, int port) {
    this.dbms = dbms;
    this.options = options;
    this.directory = directory;
    this.port = port;
    this.process = launch();
    Leftovers.runAtExit(atExit);
  }

  static DatabaseServer start(Dbms dbms, List<String> options) {
    Path directory = Leftovers.newDirectory();
    dbms.programs().initialize(directory);
    for (int attempt = 1; ; attempt++) {
      try {
        return new DatabaseServer(dbms, options, directory, Loopback.freePort());
      } catch (ServerProcess.PortTakenException e) {
        if (attempt == PORT_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private Process launch() {
    DatabasePrograms programs = dbms.programs();
    return ServerProcess.launch(
        dbms.name(),
        programs.command(directory, port, options),
        directory,
        List.of(programs.readyLine()));
  }

  /** Returns the product. */
  public Dbms dbms() {
    return dbms;
  }

  /** Returns the port, which stays the same across restarts. */
  public int port() {
    return port;
  }

  /** Creates an empty database with a new name. */
  public Database newDatabase() {
    Database database = new Database(this, "test" + databases.incrementAndGet());
    systemDatabase().execute("create database " + database.name());
    return database;
  }

  Database systemDatabase() {
    return new Database(this, dbms.programs().systemDatabase());
  }

  /** Returns what the server has logged since it last started. */
  public String log() {
    return ServerProcess.log(directory);
  }

  /** Ends the server at once, as a crash would. */
  public void kill() {
    if (process.isAlive()) {
      Programs.signalTree(process, "CONT");
      Programs.signal(process, dbms.programs().crashSignal());
      process.onExit().join();
    }
    Leftovers.kill(process);
  }

  /** Kills the server if need be and starts it on the same port, with what was committed. */
  public void restart() {
    kill();
    process = launch();
  }

  /** Suspends the server with SIGSTOP: connections stay open, and nothing is answered. */
  public void freeze() {
    Programs.signalTree(process, "STOP");
  }

  /** Lets a frozen server go on. */
  public void thaw() {
    Programs.signalTree(process, "CONT");
  }

  @Override
  public void close() {
    kill();
    Leftovers.forget(atExit);
    Leftovers.delete(directory);
  }

  @Override
  public String toString() {
    return dbms + " at " + Loopback.HOST + ":" + port;
  }
}
