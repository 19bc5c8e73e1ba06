package dev.keystamp.testkit;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One server of each product, started when it is first needed and stopped at JVM exit. */
final class SharedDatabaseServers {
  private static final Map<Dbms, DatabaseServer> SERVERS = new ConcurrentHashMap<>();

  private SharedDatabaseServers() {}

  static DatabaseServer of(Dbms dbms) {
    return SERVERS.computeIfAbsent(dbms, Dbms::start);
  }
}
