package dev.keystamp.internal.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where Redis is and how to talk to it.
 *
 * @param addresses a server, seed nodes of a cluster, or sentinels
 * @param sentinelMaster the master's name if the addresses are sentinels
 * @param database the database number
 * @param login asked for every new connection, so credentials can rotate
 * @param sentinelLogin the same for sentinels
 * @param credentialsRefresh how often open connections are checked for an outdated login
 * @param addressMap gives the address to dial for one that was configured or announced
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
    Duration credentialsRefresh,
    UnaryOperator<Address> addressMap,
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

  /** A PKCS #12 or JKS file. */
  public record KeyStoreFile(Path path, @Nullable String password) {
    @Override
    public String toString() {
      return path.toString();
    }
  }

  /**
   * TLS material, which is read or asked for again for every new connection. With neither a file of
   * authorities nor a trust store, the JVM's are trusted.
   *
   * @param caFile the authorities to trust, as PEM
   * @param certFile the client's certificate chain, as PEM
   * @param keyFile the client's PKCS #8 key, as PEM
   * @param trustStore in place of the authorities' file
   * @param keyStore in place of the client's two files
   * @param context in place of all the files
   * @param verifyHost whether the certificate must name the host
   */
  public record Tls(
      @Nullable Path caFile,
      @Nullable Path certFile,
      @Nullable Path keyFile,
      @Nullable KeyStoreFile trustStore,
      @Nullable KeyStoreFile keyStore,
      @Nullable Supplier<SSLContext> context,
      boolean verifyHost) {}
}
