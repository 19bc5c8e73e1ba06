package dev.keystamp.cli;

import dev.keystamp.Index;
import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import dev.keystamp.internal.engine.CacheEngine;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.event.ChangeFeed;
import dev.keystamp.internal.engine.write.Intent;
import dev.keystamp.internal.store.layout.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.cache.CacheException;
import javax.cache.expiry.EternalExpiryPolicy;
import picocli.CommandLine.Command;

@Command(
    name = "doctor",
    description = {
      "Checks the connection, TLS, ACL, server version, eviction policy and round-trip time.",
      "To try the permissions, it fills a scratch cache under the prefix and deletes it again."
    })
final class DoctorCommand extends Subcommand {
  private static final int PINGS = 21;
  private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127\\.[0-9.]+|::1");
  private static final Index<String, String> UNIQUE = Index.unique("unique", value -> value);
  private static final Index<String, String> GROUP = Index.nonUnique("group", value -> value);

  private boolean faulty;

  @Override
  Exit run(Session session) {
    ConnectionSettings settings = session.host().settings().connection();
    Map<String, Integer> masters;
    try {
      masters = session.redis().masters();
    } catch (RedisAccessException e) {
      report(session, connectionFailure(e, settings));
      return Exit.REDIS;
    }
    String topology = session.host().transport().clustered() ? "Cluster master" : "Master";
    boolean allReached = true;
    for (Map.Entry<String, Integer> master : masters.entrySet()) {
      String node = master.getKey();
      int slot = master.getValue();
      try {
        session.redis().ask(slot, "PING");
        report(session, Finding.ok("connection", topology + " answers").on(node));
        report(session, ask(session, slot, "version", "server", ServerChecks::version).on(node));
        report(session, ask(session, slot, "eviction", "memory", ServerChecks::eviction).on(node));
        report(session, ServerChecks.roundTrip(ping(session, slot)).on(node));
      } catch (RedisAccessException e) {
        report(session, connectionFailure(e, settings).on(node));
        allReached = false;
      }
    }
    if (!allReached) {
      return Exit.REDIS;
    }
    report(session, tls(settings));
    report(session, permissions(session));
    return faulty ? Exit.NEGATIVE : Exit.DONE;
  }

  private void report(Session session, Finding finding) {
    faulty |= finding.failed();
    List<String> lines = new ArrayList<>();
    String node = finding.node() == null ? "" : finding.node() + ": ";
    lines.add(
        "%-4s  %-10s  %s%s".formatted(finding.level(), finding.check(), node, finding.message()));
    if (finding.advice() != null) {
      lines.add("%-4s  %-10s  %s".formatted("", "", finding.advice()));
    }
    session.terminal().result(finding, lines);
  }

  private static Finding connectionFailure(RedisAccessException e, ConnectionSettings settings) {
    String message = String.valueOf(e.getMessage());
    if (e instanceof RedisUnavailableException) {
      return Finding.fail(
          "connection",
          message,
          "Check that Redis runs, and that this machine may reach the address in --url or KEYSTAMP_URL. "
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

  private static Finding ask(
      Session session,
      int slot,
      String check,
      String section,
      Function<Map<String, String>, Finding> judge) {
    try {
      return judge.apply(session.redis().info(slot, section));
    } catch (RedisAccessException e) {
      if (e instanceof RedisUnavailableException) {
        throw e;
      }
      return Finding.warn(
          check,
          "Not checked, because INFO is refused",
          "The application does not need INFO. For this check, use a user with +info.");
    }
  }

  private static long[] ping(Session session, int slot) {
    long[] nanos = new long[PINGS];
    for (int i = 0; i < nanos.length; i++) {
      long start = System.nanoTime();
      session.redis().ask(slot, "PING");
      nanos[i] = System.nanoTime() - start;
    }
    return nanos;
  }

  static Finding tls(ConnectionSettings settings) {
    Tls tls = settings.tls();
    if (tls != null) {
      return tls.verifyHost()
          ? Finding.ok("tls", "On, and the server's certificate is verified")
          : Finding.warn(
              "tls",
              "On, but any certificate from a trusted authority is accepted",
              "Put the servers' addresses in their certificates, and drop tls.verify-host=false.");
    }
    return settings.addresses().stream().map(Address::host).allMatch(LOOPBACK.asMatchPredicate())
        ? Finding.ok("tls", "Off, and Redis is on this machine")
        : Finding.warn(
            "tls",
            "Off, so the login and all entries cross the network in the clear",
            "Turn on TLS in Redis and use rediss://, unless the network is private.");
  }

  private static Finding permissions(Session session) {
    try {
      rehearse(session);
      return Finding.ok("acl", "Reads, writes, scripts, indexes, scans and channels work");
    } catch (CacheException | Failure e) {
      String pattern = Layout.quoteGlob(Layout.rootOf(session.prefix())) + "*";
      return Finding.fail(
          "acl",
          String.valueOf(e.getMessage()),
          "Unless Redis is full or away, the user lacks a permission. It needs the keys ~%s, the channels &%s, and +@read +@write +@scripting +@pubsub +@connection +time."
              .formatted(pattern, pattern));
    }
  }

  /** Does what an application does. With a listener joined, the scripts publish too. */
  private static void rehearse(Session session) {
    String name = "keystamp-doctor-" + UUID.randomUUID();
    CacheEngine<String, String> engine =
        new CacheEngine<>(
            session.host(),
            new CacheDefinition<String, String>(
                name,
                String.class,
                String.class,
                session.host().settings().cache(name, Map.of("on-outage", "throw")),
                List.<Index<String, ?>>of(UNIQUE, GROUP),
                new EternalExpiryPolicy(),
                null,
                null,
                CacheDefinition.Purpose.GENERAL));
    try (StoredCache listener = new StoredCache(session, name)) {
      ChangeFeed feed = listener.follow(false, change -> {});
      try (feed) {
        long life = Expiry.lifeOf(Duration.ofMinutes(1));
        engine.writes().apply(Intent.<String, String>put("key", "value").living(life));
        engine.reads().get("key");
        engine.indexes().get(UNIQUE, "value");
        engine.indexes().removeAll(GROUP, "value");
      }
    } catch (RuntimeException e) {
      try {
        engine.destroy();
      } catch (RuntimeException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
    engine.destroy();
  }
}
