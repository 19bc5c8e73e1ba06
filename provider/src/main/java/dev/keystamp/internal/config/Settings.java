package dev.keystamp.internal.config;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * The checked and frozen settings of one cache manager; safe to share between threads.
 *
 * <p>Every refusal is a {@link javax.cache.CacheException} that names the setting and its source,
 * and never a password. {@link Setting} lists the settings.
 */
public final class Settings {
  /** The URI of the manager that takes all its settings from the other sources. */
  public static final URI DEFAULT_URI = URI.create("keystamp:default");

  private static final String CONFIGURATION = "the KeystampConfiguration";

  private final ConnectionSettings connection;
  private final String prefix;
  private final boolean shardedProxy;
  private final boolean createsOnDemand;
  private final long asyncMaxBytes;
  private final String jvmName;
  private final FollowedDatabase follow;
  private final CacheRules caches;

  private Settings(List<SettingsSource> sources, ClassLoader loader) {
    MergedSettings manager = ManagerRules.merge(sources);
    prefix = manager.get(Setting.PREFIX, Parsers::name);
    shardedProxy = manager.get(Setting.SHARDED_PROXY, Parsers::bool);
    createsOnDemand = manager.get(Setting.CREATE_ON_DEMAND, Parsers::bool);
    asyncMaxBytes = manager.get(Setting.ASYNC_MAX_BYTES, Parsers::size);
    follow = FollowedDatabase.of(manager);
    jvmName = manager.get(Setting.JVM_NAME, String::strip);
    caches = new CacheRules(sources);
    connection = ManagerRules.connection(manager, loader);
  }

  /** Reads and checks every source, with this process's environment and system properties. */
  public static Settings load(URI uri, ClassLoader loader, Properties properties) {
    return load(
        uri, loader, properties, System.getenv(), SettingsSource.entries(System.getProperties()));
  }

  /** Reads and checks every source, with the given environment and system properties. */
  public static Settings load(
      URI uri,
      ClassLoader loader,
      Properties properties,
      Map<String, String> environment,
      Map<String, ?> systemProperties) {
    return new Settings(
        List.of(
            Layer.ofDefaultFile(loader).source,
            Environment.read(environment),
            SettingsSource.of(systemProperties, "the system properties"),
            ManagerUri.read(uri, loader),
            SettingsSource.of(
                SettingsSource.entries(properties), "the cache manager's properties")),
        loader);
  }

  /** Takes these layers and no other source. A later one beats an earlier one. */
  public static Settings of(List<Layer> layers, ClassLoader loader) {
    return new Settings(layers.stream().map(layer -> layer.source).toList(), loader);
  }

  /** The URI without user info, query or fragment. Different URIs may give the same result. */
  public static URI withoutSecrets(URI uri) {
    return ManagerUri.withoutSecrets(uri);
  }

  /** Throws unless the name is a cache setting's bare name and the value suits it. */
  public static void checkCacheSetting(String name, String value) {
    SettingsSource.ofOverrides(Map.of(name, value), CONFIGURATION);
  }

  /** Where Redis is and how to talk to it. */
  public ConnectionSettings connection() {
    return connection;
  }

  /** The start of every key and channel, unescaped and without a separator. */
  public String prefix() {
    return prefix;
  }

  /** The database whose log is followed. */
  public FollowedDatabase follow() {
    return follow;
  }

  /** What others are to call this JVM, or an empty text. */
  public String jvmName() {
    return jvmName;
  }

  /** Whether what calls itself one server has shards to spread over. */
  public boolean shardedProxy() {
    return shardedProxy;
  }

  /** Whether asking for a cache that does not exist creates it. */
  public boolean createsOnDemand() {
    return createsOnDemand;
  }

  /** A cache's settings. The overrides are keyed by bare name, and beat every source. */
  public CacheSettings cache(String name, Map<String, String> overrides) {
    return caches.resolve(
        name,
        SettingsSource.ofOverrides(overrides, CONFIGURATION + " of " + Messages.printable(name)));
  }

  /** The bytes that a manager's unfinished asynchronous calls may hold. */
  public long asyncMaxBytes() {
    return asyncMaxBytes > 0 ? asyncMaxBytes : Runtime.getRuntime().maxMemory() / 8;
  }
}
