package dev.keystamp.internal.inspect;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.store.Servers;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.spi.inspect.Finding;
import dev.keystamp.spi.inspect.Watch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.cache.CacheException;

/** Tries all that an application needs of Redis, and says what to do about each fault. */
final class Doctor {
  private static final int PINGS = 21;
  private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127\\.[0-9.]+|::1");
  private static final Index<String, String> UNIQUE = Index.unique("unique", value -> value);
  private static final Index<String, String> GROUP = Index.nonUnique("group", value -> value);

  private final KeystampCacheManager manager;
  private final ManagerRuntime runtime;
  private final Servers servers;
  private final ConnectionSettings settings;
  private final Consumer<Finding> report;

  Doctor(KeystampCacheManager manager, ManagerRuntime runtime, Consumer<Finding> report) {
    this.manager = manager;
    this.runtime = runtime;
    this.servers = new Servers(runtime.transport());
    this.settings = runtime.settings().connection();
    this.report = report;
  }

  /** Returns whether every master answered. */
  boolean run() {
    try {
      boolean allReached = true;
      for (Map.Entry<String, Integer> master : servers.masters().entrySet()) {
        allReached &= examine(master.getValue(), found -> report.accept(found.on(master.getKey())));
      }
      if (allReached) {
        report.accept(tls());
        List<String> lacks = runtime.serverCheck().lacks();
        report.accept(features(lacks));
        if (lacks.isEmpty()) {
          report.accept(permissions());
          runtime.follows().diagnose().forEach(report);
        }
      }
      return allReached;
    } catch (RedisAccessException e) {
      report.accept(connectionFailure(e));
      return false;
    }
  }

  private boolean examine(int slot, Consumer<Finding> findings) {
    try {
      servers.ping(slot);
      String role = runtime.transport().clustered() ? "Cluster master" : "Master";
      findings.accept(Finding.ok("connection", role + " answers"));
      findings.accept(ask(slot, "version", "server", ServerFindings::version));
      findings.accept(ask(slot, "eviction", "memory", ServerFindings::eviction));
      findings.accept(ask(slot, "persistence", "persistence", ServerFindings::persistence));
      findings.accept(ServerFindings.roundTrip(ping(slot)));
      return true;
    } catch (RedisAccessException e) {
      findings.accept(connectionFailure(e));
      return false;
    }
  }

  private Finding connectionFailure(RedisAccessException e) {
    String message = String.valueOf(e.getMessage());
    if (e instanceof RedisUnavailableException) {
      return Finding.fail(
          "connection",
          message,
          "Check that Redis runs, and that this machine may reach the address in keystamp.url. "
              + (settings.tls() == null
                  ? "A server that demands TLS needs rediss://."
                  : "A server without TLS needs redis://."));
    }
    if (message.contains("TLS") || message.contains("tls.")) {
      return Finding.fail(
          "tls",
          message,
          "Set tls.ca-file to the authority that signed the server's certificate, use a host name that the certificate has, and set tls.cert-file and tls.key-file if the server asks for them.");
    }
    return Finding.fail(
        "acl",
        message,
        "Check the user, the password (KEYSTAMP_PASSWORD or password-file) and the database, and that the user may run the command named.");
  }

  private Finding ask(
      int slot, String check, String section, Function<Map<String, String>, Finding> judge) {
    try {
      return judge.apply(servers.info(slot, section));
    } catch (RedisUnavailableException e) {
      throw e;
    } catch (RedisAccessException e) {
      return Finding.warn(
          check,
          "Not checked, because INFO is refused",
          "Grant +info. The application also uses it, to notice a restart or a failover.");
    }
  }

  private long[] ping(int slot) {
    long[] nanos = new long[PINGS];
    for (int i = 0; i < nanos.length; i++) {
      long start = runtime.scheduler().clock().nanos();
      servers.ping(slot);
      nanos[i] = runtime.scheduler().clock().nanos() - start;
    }
    return nanos;
  }

  private Finding tls() {
    Tls tls = settings.tls();
    if (tls != null) {
      return tls.verifyHost()
          ? Finding.ok("tls", "On, and the server's certificate is verified")
          : Finding.warn(
              "tls",
              "On, but any certificate from a trusted authority is accepted",
              "Connect by a name that the certificate has, and drop tls.verify-host=false.");
    }
    return settings.addresses().stream().map(Address::host).allMatch(LOOPBACK.asMatchPredicate())
        ? Finding.ok("tls", "Off, and Redis is on this machine")
        : Finding.warn(
            "tls",
            "Off, so the login and all entries cross the network in the clear",
            "Turn on TLS in Redis and use rediss://, unless the network is private.");
  }

  private Finding features(List<String> lacks) {
    return lacks.isEmpty()
        ? Finding.ok("features", "The server offers all that Keystamp needs")
        : Finding.fail(
            "features",
            "Missing: " + String.join("; ", lacks),
            "Applications refuse this server. Unless the service does not offer this, the user lacks a permission. "
                + neededPermissions());
  }

  private Finding permissions() {
    try {
      rehearse();
      return Finding.ok("acl", "Reads, writes, scripts, indexes, scans and channels work");
    } catch (CacheException e) {
      return Finding.fail(
          "acl",
          String.valueOf(e.getMessage()),
          "Unless Redis is full or away, the user lacks a permission. " + neededPermissions());
    }
  }

  private String neededPermissions() {
    String pattern = Layout.quoteGlob(Layout.rootOf(runtime.settings().prefix())) + "*";
    return "It needs the keys ~%s, the channels &%s, and +@read +@write +@scripting +@pubsub +@connection +time +info."
        .formatted(pattern, pattern);
  }

  /** Does what an application does. With a listener joined, the scripts publish too. */
  @SuppressWarnings("try") // Two of the resources only have to be open.
  private void rehearse() {
    String name = "keystamp-doctor-" + UUID.randomUUID();
    KeystampCache<String, String> cache =
        manager.createCache(
            name,
            new KeystampConfiguration<String, String>()
                .addIndex(UNIQUE)
                .addIndex(GROUP)
                .set("on-outage", "throw"));
    try (Scratch scratch = () -> manager.destroyCache(name);
        StoredCache listener = new StoredCache(runtime, name);
        Watch watch = listener.watch(false, change -> {})) {
      cache.put("key", "value", Duration.ofMinutes(1));
      cache.get("key");
      cache.getBy(UNIQUE, "value");
      cache.removeAllBy(GROUP, "value");
    }
  }

  private interface Scratch extends AutoCloseable {
    @Override
    void close();
  }
}
