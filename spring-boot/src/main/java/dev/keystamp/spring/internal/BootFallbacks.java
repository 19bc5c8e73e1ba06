package dev.keystamp.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.config.Layer;
import dev.keystamp.internal.config.Setting;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import javax.cache.CacheException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.io.ApplicationResourceLoader;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** The settings that Boot's own properties imply. Any {@code keystamp.*} key beats them. */
final class BootFallbacks {
  private static final String REDIS = "spring.data.redis.";
  private static final String TTL = "spring.cache.redis.time-to-live";
  private static final int REDIS_PORT = 6379;

  private final Binder binder;
  private final ClassLoader loader;

  BootFallbacks(Environment environment, ClassLoader loader) {
    this.binder = Binder.get(environment);
    this.loader = loader;
  }

  /** With a URL of Keystamp's own, none of the connection is taken: it is another server's. */
  List<Layer> layers(Predicate<Setting> isSet) {
    List<Layer> layers = new ArrayList<>();
    if (!isSet.test(Setting.URL)) {
      layers.add(Layer.ofProperties(connection(isSet), REDIS + "*"));
    }
    Duration ttl = binder.bind(TTL, Duration.class).orElseGet(() -> Duration.ZERO);
    if (ttl.toMillis() > 0) {
      layers.add(Layer.ofProperties(Map.of(Setting.TTL.key(), ttl.toMillis() + "ms"), TTL));
    }
    if (ClassUtils.isPresent(MetricsConfiguration.REGISTRY, loader)) {
      layers.add(Layer.ofProperties(Map.of(Setting.STATISTICS.key(), "true"), "the starter"));
    }
    return layers;
  }

  /** As in Boot: sentinels or a cluster beat a URL's address, and a URL beats the single keys. */
  private Map<String, String> connection(Predicate<Setting> isSet) {
    Map<String, String> settings = new HashMap<>();
    String bundle = text(REDIS + "ssl.bundle");
    boolean tls =
        binder.bind(REDIS + "ssl.enabled", Boolean.class).orElseGet(() -> !bundle.isEmpty());
    String url = text(REDIS + "url");
    String address;
    String database;
    if (url.isEmpty()) {
      String host = binder.bind(REDIS + "host", String.class).orElseGet(() -> "localhost");
      address =
          (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
              + ":"
              + binder.bind(REDIS + "port", Integer.class).orElseGet(() -> REDIS_PORT);
      database = text(REDIS + "database");
      login(
          settings,
          Setting.USER,
          text(REDIS + "username"),
          Setting.PASSWORD,
          text(REDIS + "password"));
    } else {
      URI uri = parse(url);
      tls |= uri.getScheme().equals("rediss");
      address = uri.getRawAuthority().substring(uri.getRawAuthority().lastIndexOf('@') + 1);
      database = uri.getPath().replaceFirst("^/", "");
      // A word alone before the @ is a password.
      String login =
          uri.getAuthority().substring(0, Math.max(0, uri.getAuthority().lastIndexOf('@')));
      int colon = login.indexOf(':');
      login(
          settings,
          Setting.USER,
          login.substring(0, Math.max(0, colon)),
          Setting.PASSWORD,
          login.substring(colon + 1));
    }
    String scheme = tls ? "rediss" : "redis";
    String master = text(REDIS + "sentinel.master");
    String cluster = nodes("cluster");
    if (!master.isEmpty()) {
      scheme += "-sentinel";
      address = nodes("sentinel") + "/" + URLEncoder.encode(master, UTF_8).replace("+", "%20");
      login(
          settings,
          Setting.SENTINEL_USER,
          text(REDIS + "sentinel.username"),
          Setting.SENTINEL_PASSWORD,
          text(REDIS + "sentinel.password"));
    } else if (!cluster.isEmpty()) {
      address = cluster;
      database = "";
    }
    settings.put(Setting.URL.key(), scheme + "://" + address);
    if (!database.isEmpty()) {
      settings.put(Setting.DATABASE.key(), database);
    }
    if (tls && !bundle.isEmpty() && !isSet.test(Setting.TLS_CA_FILE)) {
      addBundle(bundle, settings);
    }
    return settings;
  }

  private static URI parse(String url) {
    try {
      URI uri = new URI(url);
      if (url.matches("(?s)rediss?://.*") && uri.getRawAuthority() != null) {
        return uri;
      }
    } catch (URISyntaxException ignored) {
      // Its message would quote the password.
    }
    throw new CacheException(
        REDIS
            + "url is not a URL like redis://user:password@host:6379. Correct it, or set keystamp.url");
  }

  /** Boot sends no user without a password. */
  private static void login(
      Map<String, String> settings,
      Setting userKey,
      String user,
      Setting passwordKey,
      String password) {
    if (!password.isEmpty()) {
      settings.put(userKey.key(), user);
      settings.put(passwordKey.key(), password);
    }
  }

  private void addBundle(String name, Map<String, String> settings) {
    String pem =
        "spring.ssl.bundle.pem." + name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9-]", "") + ".";
    Map<Setting, String> locations =
        Map.of(
            Setting.TLS_CA_FILE, text(pem + "truststore.certificate"),
            Setting.TLS_CERT_FILE, text(pem + "keystore.certificate"),
            Setting.TLS_KEY_FILE, text(pem + "keystore.private-key"));
    if (locations.values().stream().allMatch(String::isEmpty)) {
      throw unusableBundle();
    }
    locations.forEach(
        (setting, location) -> {
          if (!location.isEmpty()) {
            settings.put(setting.key(), pathOf(location));
          }
        });
  }

  private String pathOf(String location) {
    if (location.contains("-----BEGIN")) {
      throw unusableBundle();
    }
    try {
      return ApplicationResourceLoader.get(loader).getResource(location).getFile().getPath();
    } catch (IOException e) {
      throw unusableBundle();
    }
  }

  private static CacheException unusableBundle() {
    return new CacheException(
        REDIS
            + "ssl.bundle does not name a bundle of PEM files on disk. Set keystamp.tls.ca-file,"
            + " and keystamp.tls.cert-file and keystamp.tls.key-file for a client certificate");
  }

  private String nodes(String topology) {
    return String.join(
        ",",
        binder
            .bind(REDIS + topology + ".nodes", Bindable.listOf(String.class))
            .orElseGet(List::of));
  }

  private String text(String key) {
    return binder.bind(key, String.class).orElseGet(() -> "");
  }
}
