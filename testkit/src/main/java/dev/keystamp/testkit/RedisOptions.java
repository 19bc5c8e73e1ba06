package dev.keystamp.testkit;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to start a server, or every data node of a deployment. Each method returns a changed copy.
 */
public final class RedisOptions {
  private final List<String> arguments;
  private final @Nullable TestCertificates certificates;

  private RedisOptions(List<String> arguments, @Nullable TestCertificates certificates) {
    this.arguments = List.copyOf(arguments);
    this.certificates = certificates;
  }

  /** Returns the options of a server that has no password or TLS and saves nothing to disk. */
  public static RedisOptions defaults() {
    return new RedisOptions(List.of(), null)
        .args("--save", "", "--repl-diskless-sync-delay", "0", "--repl-ping-replica-period", "1");
  }

  /** Adds command-line arguments, such as {@code "--maxmemory", "10mb"}. Later ones win. */
  public RedisOptions args(String... more) {
    List<String> all = new ArrayList<>(arguments);
    all.addAll(List.of(more));
    return new RedisOptions(all, certificates);
  }

  /** Gives the default user a password. */
  public RedisOptions password(String password) {
    return args("--requirepass", password, "--masterauth", password);
  }

  /** Adds an ACL user with rules such as {@code "~app:*", "&app:*", "+@all"}. */
  public RedisOptions user(String name, String password, String... rules) {
    // Only on Redis 6.2 does a new user start with all channels.
    return args("--user", name, "on", ">" + password, "resetchannels").args(rules);
  }

  /** Serves TLS alone, and asks clients for no certificate. */
  public RedisOptions tls(TestCertificates serverCertificates) {
    return new RedisOptions(arguments, serverCertificates)
        .args("--tls-ca-cert-file", serverCertificates.caCertificate().toString())
        .args("--tls-cert-file", serverCertificates.serverCertificate().toString())
        .args("--tls-key-file", serverCertificates.serverKey().toString())
        .args("--tls-replication", "yes", "--tls-cluster", "yes", "--tls-auth-clients", "no");
  }

  /** Serves TLS alone, to clients that show a certificate from the same authority. */
  public RedisOptions mutualTls(TestCertificates serverCertificates) {
    return tls(serverCertificates).args("--tls-auth-clients", "yes");
  }

  /** Returns these options with arguments that the caller's own can override. */
  RedisOptions withFallbacks(String... fallbacks) {
    return new RedisOptions(List.of(fallbacks), certificates)
        .args(arguments.toArray(String[]::new));
  }

  List<String> argumentsFor(int port) {
    String number = Integer.toString(port);
    return certificates == null
        ? args("--port", number).arguments
        : args("--port", "0", "--tls-port", number).arguments;
  }

  @Nullable String defaultPassword() {
    int option = arguments.lastIndexOf("--requirepass");
    return option < 0 ? null : arguments.get(option + 1);
  }

  @Nullable TestCertificates certificates() {
    return certificates;
  }

  String scheme() {
    return certificates == null ? "redis" : "rediss";
  }
}
