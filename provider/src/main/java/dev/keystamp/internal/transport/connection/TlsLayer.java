package dev.keystamp.internal.transport.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.KeyStoreFile;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.SslOptions;

/** TLS for one connection. Files are read anew for each, so that certificates can rotate. */
final class TlsLayer {
  private static final Pattern PRIVATE_KEY =
      Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----");
  private static final Pattern HOST_NAME =
      Pattern.compile("(?![\\d.]+$)(\\p{Alnum}([\\p{Alnum}-]{0,61}\\p{Alnum})?(\\.(?!$)|$))+");

  /**
   * What PEM files hold is handed to Jedis as a store of this type. That never leaves memory, so
   * the slow key derivation of PKCS #12 would buy nothing. The JDK reads either format under this
   * name.
   */
  private static final String STORE_TYPE = "JKS";

  private static final char[] MEMORY_PASSWORD = "memory".toCharArray();

  private final SSLContext context;
  private final boolean verifyHost;
  private final Address announced;
  private final Optional<String> serverName;

  /**
   * Prepares a connection to an address that was configured or announced.
   *
   * @param target where that address is mapped to
   * @param seeds the addresses that the user gave
   */
  TlsLayer(Tls tls, Address announced, Address target, List<Address> seeds) {
    this.announced = announced;
    verifyHost = tls.verifyHost();
    try {
      context = contextOf(tls);
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw Failures.setup("Cannot set up TLS: " + e, e);
    }
    serverName =
        namesOf(List.of(target, announced))
            .findFirst()
            .or(() -> namesOf(seeds).filter(name -> resolvesTo(name, announced)).findFirst())
            .or(() -> namesOf(seeds).findFirst());
  }

  /**
   * Shakes hands. The JDK accepts a certificate for the server name that is sent or for the peer's
   * host. So a node that is announced by its IP address may prove that address, or the name that
   * the user gave for the deployment.
   */
  Socket secure(Socket plain) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            context
                .getSocketFactory()
                .createSocket(plain, announced.host(), announced.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    serverName.ifPresent(name -> parameters.setServerNames(List.of(new SNIHostName(name))));
    if (verifyHost) {
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
    }
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  /** Tells whether one side turned the other away, as opposed to the network failing. */
  static boolean rejected(IOException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof IOException && !(cause instanceof SSLException)) {
        return false;
      }
    }
    return true;
  }

  private static Stream<String> namesOf(List<Address> addresses) {
    return addresses.stream().map(Address::host).filter(HOST_NAME.asMatchPredicate());
  }

  private static boolean resolvesTo(String name, Address address) {
    try {
      return List.of(InetAddress.getAllByName(name))
          .contains(InetAddress.getByName(address.host()));
    } catch (UnknownHostException e) {
      return false;
    }
  }

  private static SSLContext contextOf(Tls tls) throws IOException, GeneralSecurityException {
    if (tls.context() != null) {
      return requireNonNull(tls.context().get(), "no SSLContext was supplied");
    }
    if (Stream.of(tls.caFile(), tls.trustStore(), tls.certFile(), tls.keyStore())
        .allMatch(Objects::isNull)) {
      return SSLContext.getDefault();
    }
    SslOptions.Builder options =
        SslOptions.builder().trustStoreType(STORE_TYPE).keyStoreType(STORE_TYPE);
    if (tls.caFile() != null) {
      options.truststore(authorities(tls.caFile()), MEMORY_PASSWORD);
    } else if (tls.trustStore() != null) {
      options.truststore(tls.trustStore().path().toFile(), passwordOf(tls.trustStore()));
    }
    if (tls.certFile() != null && tls.keyFile() != null) {
      options.keystore(identity(tls.certFile(), tls.keyFile()), MEMORY_PASSWORD);
    } else if (tls.keyStore() != null) {
      options.keystore(tls.keyStore().path().toFile(), passwordOf(tls.keyStore()));
    }
    return options.build().createSslContext();
  }

  private static char @Nullable [] passwordOf(KeyStoreFile store) {
    return store.password() == null ? null : store.password().toCharArray();
  }

  private static SslOptions.Resource authorities(Path caFile)
      throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    for (Certificate authority : certificates(caFile)) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    return resourceOf(store);
  }

  private static SslOptions.Resource identity(Path certFile, Path keyFile)
      throws IOException, GeneralSecurityException {
    Certificate[] chain = certificates(certFile);
    Matcher pem = PRIVATE_KEY.matcher(Files.readString(keyFile, ISO_8859_1));
    if (!pem.find()) {
      throw new InvalidKeySpecException(
          keyFile + " holds no unencrypted PKCS #8 key; convert it: openssl pkcs8 -topk8 -nocrypt");
    }
    PrivateKey key =
        KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
            .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
    KeyStore store = emptyStore();
    store.setKeyEntry("client", key, MEMORY_PASSWORD, chain);
    return resourceOf(store);
  }

  private static Certificate[] certificates(Path file)
      throws IOException, GeneralSecurityException {
    Certificate[] found;
    try (InputStream in = Files.newInputStream(file)) {
      found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(in)
              .toArray(Certificate[]::new);
    } catch (CertificateException e) {
      throw new CertificateException(file + " is not a PEM certificate file", e);
    }
    if (found.length == 0) {
      throw new CertificateException(file + " holds no certificate");
    }
    return found;
  }

  private static SslOptions.Resource resourceOf(KeyStore store)
      throws IOException, GeneralSecurityException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    store.store(bytes, MEMORY_PASSWORD);
    return () -> new ByteArrayInputStream(bytes.toByteArray());
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(STORE_TYPE);
    store.load(null, null);
    return store;
  }
}
