package dev.keystamp.spring.internal.boot;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** A connection as Boot describes it, gathered piece by piece and given as Keystamp's settings. */
final class RedisAddress {
  private final Map<String, Object> settings = new HashMap<>();
  private String nodes = "";
  private String master = "";
  private boolean tls;

  static String node(String host, Object port) {
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
  }

  /** A server, the nodes of a cluster, or a master and its replicas in any order. */
  void nodes(String addresses, String database) {
    nodes = addresses;
    settings.remove("keystamp.database");
    if (!database.isEmpty()) {
      settings.put("keystamp.database", database);
    }
  }

  /** The nodes are sentinels. */
  void watching(String masterName, String user, String password) {
    master = masterName;
    login("keystamp.sentinel.", user, password);
  }

  void login(String user, String password) {
    login("keystamp.", user, password);
  }

  /** Boot sends no user without a password. */
  private void login(String section, String user, String password) {
    if (!password.isEmpty()) {
      settings.put(section + "user", user);
      settings.put(section + "password", password);
    }
  }

  /** Turns TLS on, with a context for each new connection or else the JVM's. */
  void secure(@Nullable Supplier<SSLContext> contexts) {
    tls = true;
    if (contexts != null) {
      settings.put("keystamp.tls.context", contexts);
    }
  }

  Map<String, Object> settings() {
    String scheme = tls ? "rediss" : "redis";
    settings.put(
        "keystamp.url",
        master.isEmpty()
            ? scheme + "://" + nodes
            : "%s-sentinel://%s/%s"
                .formatted(scheme, nodes, URLEncoder.encode(master, UTF_8).replace("+", "%20")));
    return settings;
  }
}
