package dev.keystamp.internal.config;

import static dev.keystamp.internal.config.Setting.Scope.CACHE;
import static dev.keystamp.internal.config.Setting.Scope.MANAGER;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The catalogue of all settings, for the provider and for tools that list or complete them. */
public enum Setting {
  URL(
      "url",
      MANAGER,
      Type.URL,
      "redis://localhost:6379",
      "The address of a Redis server, of cluster nodes or of sentinels."),
  PREFIX("prefix", MANAGER, Type.NAME, "keystamp", "The start of every Redis key and channel."),
  TIMEOUT("timeout", MANAGER, Type.DURATION, "2s", "The deadline of one call to Redis."),
  DATABASE("database", MANAGER, Type.INT, "0", "The Redis database number."),
  USER("user", MANAGER, Type.TEXT, "", "The Redis ACL user."),
  PASSWORD("password", MANAGER, Type.SECRET, "", "The Redis password."),
  PASSWORD_FILE(
      "password-file",
      MANAGER,
      Type.FILE,
      "",
      "A file that holds the password, read again for each new connection."),
  CREDENTIALS_PROVIDER(
      "credentials-provider",
      MANAGER,
      Type.CLASS,
      "",
      "A class that supplies credentials for each new connection."),
  CREDENTIALS_REFRESH(
      "credentials-refresh",
      MANAGER,
      Type.DURATION,
      "1m",
      "How often open connections are checked for a replaced password or token."),
  SENTINEL_USER("sentinel.user", MANAGER, Type.TEXT, "", "The ACL user on the sentinels."),
  SENTINEL_PASSWORD(
      "sentinel.password", MANAGER, Type.SECRET, "", "The password of the sentinels."),
  TLS_CA_FILE(
      "tls.ca-file",
      MANAGER,
      Type.FILE,
      "",
      "The authorities to trust, as PEM, in place of the JVM's."),
  TLS_CERT_FILE("tls.cert-file", MANAGER, Type.FILE, "", "The client's certificate chain, as PEM."),
  TLS_KEY_FILE("tls.key-file", MANAGER, Type.FILE, "", "The client's PKCS #8 private key, as PEM."),
  TLS_TRUST_STORE(
      "tls.trust-store",
      MANAGER,
      Type.FILE,
      "",
      "The authorities to trust, as a PKCS #12 or JKS file, in place of the JVM's."),
  TLS_TRUST_STORE_PASSWORD(
      "tls.trust-store-password", MANAGER, Type.SECRET, "", "The password of the trust store."),
  TLS_KEY_STORE(
      "tls.key-store",
      MANAGER,
      Type.FILE,
      "",
      "The client's certificate and key, as a PKCS #12 or JKS file."),
  TLS_KEY_STORE_PASSWORD(
      "tls.key-store-password",
      MANAGER,
      Type.SECRET,
      "",
      "The password of the key store and its key."),
  TLS_CONTEXT(
      "tls.context",
      MANAGER,
      Type.CLASS,
      "",
      "A class that supplies the SSLContext for each new connection."),
  TLS_VERIFY_HOST(
      "tls.verify-host",
      MANAGER,
      Type.BOOLEAN,
      "true",
      "Whether the server's certificate must name its host."),
  ADDRESS_MAP(
      "address-map",
      MANAGER,
      Type.TEXT,
      "",
      "Where to connect for addresses that Redis announces, as pairs such as a:6379=b:7001."),
  ADDRESS_MAPPER(
      "address-mapper",
      MANAGER,
      Type.CLASS,
      "",
      "A class that maps the addresses that Redis announces."),
  WAIT_REPLICAS("wait-replicas", MANAGER, Type.INT, "0", "How many replicas a write waits for."),
  SHARDED_PROXY(
      "sharded-proxy",
      MANAGER,
      Type.BOOLEAN,
      "false",
      "Whether caches spread over the shards behind a proxy that calls itself one server."),
  CREATE_ON_DEMAND(
      "create-on-demand",
      MANAGER,
      Type.BOOLEAN,
      "false",
      "Whether getCache creates a cache that does not exist yet."),
  ASYNC_MAX_BYTES(
      "async.max-bytes",
      MANAGER,
      Type.SIZE,
      "0",
      "The bytes that unfinished asynchronous calls may hold; 0 is an eighth of the heap."),
  FOLLOW_URL(
      "follow.url",
      MANAGER,
      Type.SECRET,
      "",
      "The JDBC URL of the database whose log is followed."),
  FOLLOW_USER("follow.user", MANAGER, Type.TEXT, "", "The user who follows the database."),
  FOLLOW_PASSWORD("follow.password", MANAGER, Type.SECRET, "", "The password of that user."),
  FOLLOW_ENABLED(
      "follow.enabled",
      MANAGER,
      Type.BOOLEAN,
      "false",
      "Whether Hibernate's regions are followed; true if follow.url is set."),
  JVM_NAME(
      "jvm-name",
      MANAGER,
      Type.TEXT,
      "",
      "What other JVMs and the command line call this one, in place of pid@host."),

  TTL("ttl", CACHE, Type.DURATION_OR_NONE, "none", "How long an entry lives after each write."),
  TTI(
      "tti",
      CACHE,
      Type.DURATION_OR_NONE,
      "none",
      "How long an entry lives after each write or read."),
  TTL_JITTER(
      "ttl-jitter",
      CACHE,
      Type.SHARE,
      "0",
      "The share, up to 50%, by which an entry's life may be shortened at random."),
  LOAD_TTL(
      "load.ttl",
      CACHE,
      Type.DURATION_OR_NONE,
      "1h",
      "The life of a loaded entry that would otherwise never expire."),
  LOAD_ABSENT_TTL(
      "load.absent-ttl",
      CACHE,
      Type.DURATION_OR_ZERO,
      "10s",
      "How long a loader's answer that a row is absent is remembered."),
  LOAD_WAIT(
      "load.wait",
      CACHE,
      Type.DURATION_OR_ZERO,
      "5s",
      "How long a caller waits for another's load before it loads for itself."),
  FRESH_FOR(
      "fresh-for",
      CACHE,
      Type.DURATION_OR_NONE,
      "none",
      "The age past which a hit is served while one background refresh runs."),
  STALE_IF_ERROR(
      "stale-if-error",
      CACHE,
      Type.DURATION_OR_ZERO,
      "0",
      "How long after its expiry a value is served if the loader fails."),
  INVALIDATE_AGAIN_AFTER(
      "invalidate-again-after",
      CACHE,
      Type.DURATION_OR_NONE,
      "none",
      "The delay after which an invalidation is repeated."),
  PUT_AFTER_MISS(
      "put-after-miss",
      CACHE,
      Type.CHOICE,
      "write",
      "What a thread's put is after its own miss of that key: a write, or a load's result.",
      "write",
      "fill"),
  VERIFY(
      "verify",
      CACHE,
      Type.SHARE,
      "0",
      "The share of hits that are loaded again and compared with the source."),
  LEASE_TIME(
      "lease.time",
      CACHE,
      Type.DURATION,
      "5s",
      "How long a holder that has gone silent keeps an entry's lease."),
  LEASE_WAIT(
      "lease.wait",
      CACHE,
      Type.DURATION,
      "30s",
      "How long an operation waits for an entry's lease."),
  SCHEMA(
      "schema",
      CACHE,
      Type.TEXT,
      "",
      "A label for the values' meaning; entries written under another are misses."),
  ON_OUTAGE(
      "on-outage",
      CACHE,
      Type.CHOICE,
      "miss",
      "What calls do while Redis is away.",
      "miss",
      "continue",
      "throw"),
  AFTER_FAILOVER(
      "after-failover",
      CACHE,
      Type.CHOICE,
      "clear",
      "What becomes of the entries when Redis restarts or fails over, and may lack recent writes.",
      "clear",
      "keep"),
  TABLE(
      "table",
      CACHE,
      Type.TEXT,
      "",
      "The followed table whose primary key is the key; none exempts the cache."),
  KEY_COLUMNS(
      "key-columns",
      CACHE,
      Type.TEXT,
      "",
      "The columns that are the key, in place of the primary key."),
  CLEARED_BY(
      "cleared-by",
      CACHE,
      Type.TEXT,
      "",
      "The followed tables whose every change clears the cache."),
  INDEX_COLUMNS(
      "index-columns",
      CACHE,
      Type.TEXT,
      "",
      "The followed columns that are index keys, as index=table.column."),
  MAX_LAG(
      "max-lag",
      CACHE,
      Type.DURATION,
      "5s",
      "How long after its change a followed row may be served at most."),
  STATISTICS("statistics", CACHE, Type.BOOLEAN, "false", "Turns JCache statistics on."),
  MANAGEMENT("management", CACHE, Type.BOOLEAN, "false", "Turns the JCache configuration bean on."),
  NEAR_MAX_ENTRIES(
      "near.max-entries",
      CACHE,
      Type.LONG,
      "0",
      "How many entries the in-process near cache holds; 0 turns it off."),
  NEAR_MAX_BYTES(
      "near.max-bytes", CACHE, Type.SIZE, "0", "A bound on the near cache's size; 0 sets none."),
  NEAR_CONSISTENCY(
      "near.consistency",
      CACHE,
      Type.CHOICE,
      "strict",
      "Whether a write waits until other near caches have dropped the entry.",
      "strict",
      "eventual"),
  COMPRESS_ABOVE(
      "compress-above",
      CACHE,
      Type.SIZE_OR_NONE,
      "2KB",
      "The encoded size above which a value is compressed."),
  ALLOWED_CLASSES(
      "allowed-classes", CACHE, Type.CLASS_LIST, "", "If not empty, the only classes to decode.");

  /** What a setting governs. */
  public enum Scope {
    /** A cache manager: {@code keystamp.<setting>}. */
    MANAGER,
    /** Caches: {@code keystamp.defaults.<setting>} or {@code keystamp.cache.<name>.<setting>}. */
    CACHE
  }

  /** The values that a setting takes. */
  public enum Type {
    /** A Redis URL, which may hold a password. */
    URL,
    /** Text that is not empty. */
    NAME,
    /** Any text. */
    TEXT,
    /** Text that is never shown. */
    SECRET,
    /** The path of a file, or nothing. */
    FILE,
    /** The name of a class, or nothing. */
    CLASS,
    /** Comma-separated names of classes or packages. */
    CLASS_LIST,
    /** True or false. */
    BOOLEAN,
    /** One of {@link Setting#choices()}. */
    CHOICE,
    /** An {@code int} from zero up. */
    INT,
    /** A {@code long} from zero up. */
    LONG,
    /** A fraction or a percentage. */
    SHARE,
    /** A number of bytes, with an optional unit. */
    SIZE,
    /** A size, or {@code none}. */
    SIZE_OR_NONE,
    /** A duration above zero. */
    DURATION,
    /** A duration above zero, or {@code none}. */
    DURATION_OR_NONE,
    /** A duration, for which {@code none} means zero. */
    DURATION_OR_ZERO
  }

  private final String settingName;
  private final Scope scope;
  private final Type type;
  private final String defaultValue;
  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
  private final List<String> choices;

  Setting(
      String settingName,
      Scope scope,
      Type type,
      String defaultValue,
      String description,
      String... choices) {
    this.settingName = settingName;
    this.scope = scope;
    this.type = type;
    this.defaultValue = defaultValue;
    this.description = description;
    this.choices = List.of(choices);
  }

  /** The settings of one scope, in the order of the manual. */
  public static List<Setting> of(Scope scope) {
    return Arrays.stream(values()).filter(setting -> setting.scope == scope).toList();
  }

  /** The setting with this bare name, in any case. */
  public static Optional<Setting> named(Scope scope, String name) {
    return of(scope).stream().filter(s -> s.settingName.equalsIgnoreCase(name)).findFirst();
  }

  /** The bare name, such as {@code near.max-entries}. */
  public String settingName() {
    return settingName;
  }

  /** The full key; for a cache setting, the one that applies to every cache. */
  public String key() {
    return (scope == MANAGER ? SettingKey.ROOT : SettingKey.DEFAULTS) + settingName;
  }

  /** What the setting governs. */
  public Scope scope() {
    return scope;
  }

  /** The values that the setting takes. */
  public Type type() {
    return type;
  }

  /** The default as a user would write it; empty if there is none. */
  public String defaultValue() {
    return defaultValue;
  }

  /** One sentence of plain text. */
  public String description() {
    return description;
  }

  /** The values of a {@link Type#CHOICE}; empty for other types. */
  public List<String> choices() {
    return choices;
  }

  /** Whether the value may hold a password, and so must never be shown. */
  public boolean isSecret() {
    return type == Type.SECRET || type == Type.URL;
  }
}
