package dev.keystamp.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * A private certificate authority with a server and a client certificate, as temporary PEM files.
 * Keys are unencrypted PKCS #8. The files are made by {@code openssl} from the PATH.
 */
public final class TestCertificates implements AutoCloseable {
  private static final Pattern HOST = Pattern.compile("[A-Za-z0-9*.:_-]+");
  private static final Pattern IP_ADDRESS = Pattern.compile("[0-9.]+|.*:.*");
  private static final String EC_KEY =
      "ec -pkeyopt ec_paramgen_curve:prime256v1 -pkeyopt ec_param_enc:named_curve";
  private static final String RSA_KEY = "rsa:2048";

  // A server shows its own certificate to its master and its peers, so it needs clientAuth too.
  private static final String CONFIG =
      """
      [req]
      distinguished_name = name
      [name]
      [ca]
      basicConstraints = critical, CA:true
      keyUsage = critical, keyCertSign
      [server]
      extendedKeyUsage = serverAuth, clientAuth
      subjectAltName = %s
      [client]
      extendedKeyUsage = clientAuth
      """;

  private final Path directory = Leftovers.newDirectory();

  private TestCertificates() {}

  /**
   * Makes certificates with elliptic-curve keys. The server's is valid for the given host names and
   * IP addresses, or for {@code localhost} and {@code 127.0.0.1} if none is given.
   */
  public static TestCertificates create(String... hosts) {
    return generate(EC_KEY, hosts);
  }

  /** Is like {@link #create}, with RSA keys, which take longer to make. */
  public static TestCertificates createRsa(String... hosts) {
    return generate(RSA_KEY, hosts);
  }

  private static TestCertificates generate(String keyType, String... hosts) {
    String names =
        (hosts.length == 0 ? List.of("localhost", Loopback.HOST) : List.of(hosts))
            .stream().map(TestCertificates::alternativeName).collect(Collectors.joining(","));
    TestCertificates certificates = new TestCertificates();
    try {
      Files.writeString(certificates.directory.resolve("openssl.cnf"), CONFIG.formatted(names));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String request = "req -config openssl.cnf -sha256 -nodes -newkey " + keyType;
    certificates.openssl(
        request + " -x509 -extensions ca -days 30 -subj /CN=ca -keyout ca.key -out ca.crt");
    int serial = 1;
    for (String role : List.of("server", "client")) {
      certificates.openssl(
          request + " -subj /CN=%1$s -keyout %1$s.key -out %1$s.csr".formatted(role));
      certificates.openssl(
          "x509 -req -sha256 -days 30 -CA ca.crt -CAkey ca.key -extfile openssl.cnf"
              + " -extensions %1$s -in %1$s.csr -out %1$s.crt -set_serial %2$s"
                  .formatted(role, serial++));
    }
    return certificates;
  }

  private static String alternativeName(String host) {
    if (!HOST.matcher(host).matches()) {
      throw new IllegalArgumentException("Not a host name or IP address: " + host);
    }
    return (IP_ADDRESS.matcher(host).matches() ? "IP:" : "DNS:") + host;
  }

  private void openssl(String arguments) {
    String[] command = ("openssl " + arguments).split(" ", -1);
    Programs.run(new ProcessBuilder(command).directory(directory.toFile()));
  }

  /** Returns the certificate of the authority that signed the other two. */
  public Path caCertificate() {
    return directory.resolve("ca.crt");
  }

  /** Returns the server's certificate. */
  public Path serverCertificate() {
    return directory.resolve("server.crt");
  }

  /** Returns the server's private key. */
  public Path serverKey() {
    return directory.resolve("server.key");
  }

  /** Returns the client's certificate. */
  public Path clientCertificate() {
    return directory.resolve("client.crt");
  }

  /** Returns the client's private key. */
  public Path clientKey() {
    return directory.resolve("client.key");
  }

  /** Returns a context that trusts this authority alone and shows the client's certificate. */
  public SSLContext clientContext() {
    try {
      Certificate client = readCertificate(clientCertificate());
      PrivateKey key = readKey(clientKey(), client.getPublicKey().getAlgorithm());
      char[] noPassword = {};
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setCertificateEntry("ca", readCertificate(caCertificate()));
      store.setKeyEntry("client", key, noPassword, new Certificate[] {client});
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(store, noPassword);
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("Cannot read the certificates in " + directory, e);
    }
  }

  private static Certificate readCertificate(Path file)
      throws IOException, GeneralSecurityException {
    try (InputStream pem = Files.newInputStream(file)) {
      return CertificateFactory.getInstance("X.509").generateCertificate(pem);
    }
  }

  private static PrivateKey readKey(Path file, String algorithm)
      throws IOException, GeneralSecurityException {
    String base64 = Files.readString(file).replaceAll("-----[A-Z ]+-----", "");
    return KeyFactory.getInstance(algorithm)
        .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(base64)));
  }

  /** Deletes the files. */
  @Override
  public void close() {
    Leftovers.delete(directory);
  }
}
