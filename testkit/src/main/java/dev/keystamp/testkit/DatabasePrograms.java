package dev.keystamp.testkit;

import java.nio.file.Path;
import java.util.List;

/** How one database product's programs are run. */
interface DatabasePrograms {
  /** Fills a server's empty directory, and makes a login that may do everything. */
  void initialize(Path directory);

  /** Returns the command that runs the server in the foreground. */
  List<String> command(Path directory, int port, List<String> options);

  /** Returns what the server logs once it takes connections. */
  String readyLine();

  /** Returns the signal that ends the server and its children at once, with nothing saved. */
  String crashSignal();

  /** Returns the part of a JDBC URL between {@code jdbc:} and {@code ://}. */
  String subprotocol();

  /** Returns a database that always exists. */
  String systemDatabase();
}
