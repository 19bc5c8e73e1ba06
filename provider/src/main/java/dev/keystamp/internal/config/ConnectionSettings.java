package dev.keystamp.internal.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where Redis is and how to talk to it.
 *
 * @param addresses a server, seed nodes of a cluster, or sentinels
 * @param sentinelMaster the master's name if the addresses are sentinels
 * @param database the database number
 * @param login asked for every new connection, so credentials can rotate
 * @param sentinelLogin the same for sentinels
 * @param tls null for plain connections
 * @param timeout the deadline of one call
 * @param waitReplicas how many replicas a write waits for
 */
public record ConnectionSettings(
    List<Address> addresses,
    @Nullable String sentinelMaster,
    int database,
    Supplier<Login> login,
    Supplier<Login> sentinelLogin,
    @Nullable Tls tls,
    Duration timeout,
    int waitReplicas) {

  /** A host and a port. */
  public record Address(String host, int port) {
    @Override
    public String toString() {
      return (host.indexOf(':') < 0 ? host : "[" + host + "]") + ":" + port;
    }
  }

  /** A user and password; without a password nothing is sent. */
  public record Login(@Nullable String user, @Nullable String password) {
    @Override
    public String toString() {
      return "Login[user=" + user + "]";
    }
  }

  /**
   * TLS material, as PEM files that are read again for every new connection.
   *
   * @param caFile the authorities to trust, or null for the JVM's
   * @param certFile the client's certificate chain
   * @param keyFile the client's PKCS #8 key
   * @param verifyHost whether the certificate must name the host
   */
  public record Tls(
      @Nullable Path caFile, @Nullable Path certFile, @Nullable Path keyFile, boolean verifyHost) {}
}
