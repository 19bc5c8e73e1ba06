package dev.keystamp.spring.internal.boot;

import static dev.keystamp.spring.internal.boot.Getters.call;
import static dev.keystamp.spring.internal.boot.Getters.required;
import static java.util.stream.Collectors.joining;

import dev.keystamp.spi.SettingDescription;
import dev.keystamp.spi.SettingsLayer;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** The Redis that the application has configured for Spring Data. */
final class BootConnection {
  private static final String REDIS = "spring.data.redis.";
  private static final String BOOT = "org.springframework.boot.";
  private static final String FACTORY =
      "org.springframework.data.redis.connection.RedisConnectionFactory";
  private static final int REDIS_PORT = 6379;

  /** The connection in Keystamp's settings, and where it was described. */
  record Found(Map<String, Object> settings, String origin) {
    SettingsLayer layer() {
      return SettingsLayer.ofObjects(settings, origin);
    }
  }

  private final ConfigurableApplicationContext context;
  private final Binder binder;
  private final RedisAddress address = new RedisAddress();

  /** Whether Keystamp has key material of its own, which then stands in for a bundle. */
  private final boolean ownTls;

  private BootConnection(ConfigurableApplicationContext context, Predicate<String> isSet) {
    this.context = context;
    this.binder = Binder.get(context.getEnvironment());
    this.ownTls =
        SettingDescription.all().stream()
            .filter(each -> each.name().startsWith("tls.") && !each.type().equals("BOOLEAN"))
            .anyMatch(each -> isSet.test(each.key()));
  }

  /** With a URL of Keystamp's own, none of the connection is taken: it is another server's. */
  static Optional<Found> read(ConfigurableApplicationContext context, Predicate<String> isSet) {
    return isSet.test("keystamp.url")
        ? Optional.empty()
        : new BootConnection(context, isSet).read();
  }

  private Optional<Found> read() {
    Optional<Object> details =
        Getters.beansOf(
                context,
                BOOT + "autoconfigure.data.redis.RedisConnectionDetails",
                BOOT + "data.redis.autoconfigure.DataRedisConnectionDetails")
            .stream()
            .filter(bean -> !isBootsReadingOfProperties(bean.getClass()))
            .findFirst();
    if (details.isPresent()) {
      fromDetails(details.get());
      return Optional.of(new Found(address.settings(), details.get().getClass().getName()));
    }
    if (!hasProperties()) {
      refuseOwnFactory();
      return Optional.empty();
    }
    fromProperties();
    return Optional.of(new Found(address.settings(), REDIS + "*"));
  }

  private static boolean isBootsReadingOfProperties(Class<?> details) {
    return details.getName().startsWith(BOOT) && details.getSimpleName().startsWith("Properties");
  }

  private boolean hasProperties() {
    ConfigurationPropertyName root = ConfigurationPropertyName.of("spring.data.redis");
    for (var source : ConfigurationPropertySources.get(context.getEnvironment())) {
      if (source.containsDescendantOf(root) == ConfigurationPropertyState.PRESENT) {
        return true;
      }
    }
    return Stream.of("url", "host", "port").anyMatch(key -> !text(key).isEmpty());
  }

  /** Its address is in code, so falling back on localhost would use another Redis in silence. */
  private void refuseOwnFactory() {
    if (!ClassUtils.isPresent(FACTORY, context.getClassLoader())) {
      return;
    }
    Class<?> type = ClassUtils.resolveClassName(FACTORY, context.getClassLoader());
    for (String name : context.getBeanNamesForType(type, false, false)) {
      String madeBy =
          context.containsBeanDefinition(name)
              ? context.getBeanFactory().getBeanDefinition(name).getFactoryBeanName()
              : null;
      if (madeBy == null || !madeBy.startsWith(BOOT)) {
        throw new CacheException(
            "Keystamp cannot take its address from the bean '%s'. Set keystamp.url"
                .formatted(name));
      }
    }
  }

  private void fromDetails(Object details) {
    address.login(Getters.text(details, "getUsername"), Getters.text(details, "getPassword"));
    Object sentinel = call(details, "getSentinel");
    Object topology =
        Stream.of("getSentinel", "getCluster", "getMasterReplica", "getStandalone")
            .map(getter -> call(details, getter))
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow(() -> new CacheException(details.getClass() + " names no server"));
    address.nodes(
        call(topology, "getNodes") instanceof Collection<?> nodes
            ? nodes.stream()
                .map(node -> RedisAddress.node(Getters.text(node, "host"), required(node, "port")))
                .collect(joining(","))
            : RedisAddress.node(Getters.text(topology, "getHost"), required(topology, "getPort")),
        Getters.text(topology, "getDatabase"));
    if (sentinel != null) {
      address.watching(
          Getters.text(sentinel, "getMaster"),
          Getters.text(sentinel, "getUsername"),
          Getters.text(sentinel, "getPassword"));
    }
    // Boot 3 keeps the bundle with the topology.
    for (Object holder : List.of(details, topology)) {
      if (call(holder, "getSslBundle") instanceof SslBundle bundle) {
        address.secure(ownTls ? null : bundle::createSslContext);
      }
    }
  }

  /** As in Boot: a list of nodes beats a URL's address, and a URL beats the single keys. */
  private void fromProperties() {
    String url = text("url");
    String database = url.isEmpty() ? fromSingleKeys() : fromUrl(parse(url));
    if (!text("sentinel.master").isEmpty()) {
      address.nodes(nodes("sentinel"), database);
      address.watching(
          text("sentinel.master"), text("sentinel.username"), text("sentinel.password"));
    } else if (!nodes("cluster").isEmpty()) {
      address.nodes(nodes("cluster"), "");
    } else if (!nodes("masterreplica").isEmpty()) {
      address.nodes(nodes("masterreplica"), database);
    }
    String bundle = text("ssl.bundle");
    if (binder.bind(REDIS + "ssl.enabled", Boolean.class).orElseGet(() -> !bundle.isEmpty())) {
      if (bundle.isEmpty() || ownTls) {
        address.secure(null);
      } else {
        SslBundles bundles = context.getBean(SslBundles.class);
        bundles.getBundle(bundle); // An unknown name stops start-up.
        // Asked again for each connection, since Boot reloads a bundle whose files change.
        address.secure(() -> bundles.getBundle(bundle).createSslContext());
      }
    }
  }

  /** Returns the database. */
  private String fromSingleKeys() {
    address.nodes(
        RedisAddress.node(
            binder.bind(REDIS + "host", String.class).orElseGet(() -> "localhost"),
            binder.bind(REDIS + "port", Integer.class).orElseGet(() -> REDIS_PORT)),
        text("database"));
    address.login(text("username"), text("password"));
    return text("database");
  }

  /** Returns the database. */
  private String fromUrl(URI uri) {
    if (uri.getScheme().equals("rediss")) {
      address.secure(null);
    }
    String database = uri.getPath().replaceFirst("^/", "");
    address.nodes(
        uri.getRawAuthority().substring(uri.getRawAuthority().lastIndexOf('@') + 1), database);
    // A word alone before the @ is a password.
    String login =
        uri.getAuthority().substring(0, Math.max(0, uri.getAuthority().lastIndexOf('@')));
    int colon = login.indexOf(':');
    address.login(login.substring(0, Math.max(0, colon)), login.substring(colon + 1));
    return database;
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

  private String nodes(String topology) {
    return String.join(
        ",",
        binder
            .bind(REDIS + topology + ".nodes", Bindable.listOf(String.class))
            .orElseGet(List::of));
  }

  private String text(String key) {
    return binder.bind(REDIS + key, String.class).orElseGet(() -> "");
  }
}
