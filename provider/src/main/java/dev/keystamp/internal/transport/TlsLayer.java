package dev.keystamp.internal.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** TLS from PEM files, read anew for each connection so that certificates can rotate. */
final class TlsLayer {
  private static final Pattern PRIVATE_KEY =
      Pattern.compile("-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----");
  private static final char[] NO_PASSWORD = {};

  private final SSLContext context;
  private final boolean verifyHost;

  TlsLayer(Tls tls) {
    verifyHost = tls.verifyHost();
    try {
      if (tls.caFile() == null && tls.certFile() == null && tls.keyFile() == null) {
        context = SSLContext.getDefault();
      } else {
        context = SSLContext.getInstance("TLS");
        context.init(identity(tls.certFile(), tls.keyFile()), trust(tls.caFile()), null);
      }
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new RedisSetupException("Cannot use the TLS files: " + e, e, true);
    }
  }

  /** Shakes hands over a connected wire. */
  Socket secure(Wire wire, Address address) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            context
                .getSocketFactory()
                .createSocket(new WireSocket(wire), address.host(), address.port(), true);
    if (verifyHost) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
    }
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

  private static TrustManager @Nullable [] trust(@Nullable Path caFile)
      throws IOException, GeneralSecurityException {
    if (caFile == null) {
      return null;
    }
    KeyStore store = emptyStore();
    for (Certificate authority : certificates(caFile)) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  private static KeyManager @Nullable [] identity(@Nullable Path certFile, @Nullable Path keyFile)
      throws IOException, GeneralSecurityException {
    if (certFile == null && keyFile == null) {
      return null;
    }
    if (certFile == null || keyFile == null) {
      throw new CertificateException("a client certificate and its key must be set together");
    }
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
    store.setKeyEntry("client", key, NO_PASSWORD, chain);
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, NO_PASSWORD);
    return factory.getKeyManagers();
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

  /** The store never leaves memory, so the slow key derivation of PKCS #12 would buy nothing. */
  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }
}
