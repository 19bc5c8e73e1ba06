package dev.keystamp.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.spi.follow.FeedStatus;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.inspect.Finding;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.DatabaseServer;
import dev.keystamp.testkit.Dbms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.cache.CacheManager;

/**
 * One test's database and managers. They share a prefix, and so behave like JVMs of one service.
 */
final class Rig implements AutoCloseable {
  private static final Map<Dbms, DatabaseServer> SHARED = new ConcurrentHashMap<>();

  final Database database;
  private final String redisUrl;
  private final String prefix = "t" + UUID.randomUUID().toString().substring(0, 8);
  private final List<CacheManager> managers = new ArrayList<>();

  Rig(String redisUrl, DatabaseServer server) {
    this.redisUrl = redisUrl;
    this.database = server.newDatabase();
    database.execute(
        "create table price (id bigint primary key, cents int)",
        "insert into price values (1, 100), (2, 200), (3, 300), (4, 400), (5, 500)");
  }

  /** A server that is set up to be followed. A test leaves it as it found it. */
  static DatabaseServer shared(Dbms dbms) {
    return SHARED.computeIfAbsent(dbms, Dbms::startWithLog);
  }

  /** Settings are written as {@code name=value}, without {@code keystamp.}. */
  Properties settings(String... settings) {
    Properties all = new Properties();
    all.setProperty("keystamp.url", redisUrl);
    all.setProperty("keystamp.prefix", prefix);
    all.setProperty("keystamp.cache.prices.table", "price");
    for (String each : settings) {
      String[] sides = each.split("=", 2);
      all.setProperty("keystamp." + sides[0], sides[1]);
    }
    return all;
  }

  /** The same after those that make a JVM run for leader. */
  String[] following(String... settings) {
    return Stream.concat(
            Stream.of(
                "follow.url=" + database.url(),
                "follow.user=" + Database.USER,
                "follow.password=" + Database.PASSWORD),
            Stream.of(settings))
        .toArray(String[]::new);
  }

  /** A manager that only declares tables. */
  CacheManager application(String... settings) {
    CacheManager manager =
        new KeystampCachingProvider().getCacheManager(null, null, settings(settings));
    managers.add(manager);
    return manager;
  }

  /** A manager that runs for leader. */
  CacheManager follower(String... settings) {
    CacheManager manager = application(following(settings));
    Following.of(manager).lead();
    return manager;
  }

  static KeystampCache<Long, String> prices(CacheManager manager) {
    return cache(manager, "prices", Long.class);
  }

  static <K> KeystampCache<K, String> cache(
      CacheManager manager, String name, Class<K> keys, String... settings) {
    KeystampConfiguration<K, String> configuration =
        new KeystampConfiguration<K, String>().setTypes(keys, String.class);
    for (String each : settings) {
      configuration.set(each.split("=", 2)[0], each.split("=", 2)[1]);
    }
    return (KeystampCache<K, String>) manager.createCache(name, configuration);
  }

  String load(long id) {
    return database.column("select cents from price where id = " + id).get(0);
  }

  static FeedStatus status(CacheManager manager) {
    return Following.of(manager).status().orElseThrow();
  }

  /** Returns once the manager holds a proof that all commits so far have been applied. */
  static void catchUp(CacheManager manager, String... missing) {
    long now = System.nanoTime();
    try {
      Await.until(
          "a new proof",
          () -> {
            long waited = System.nanoTime() - now;
            FeedStatus status = status(manager);
            return status.missing().equals(List.of(missing))
                && status.lag().toNanos() < waited - 1_000_000;
          });
    } catch (IllegalStateException e) {
      throw new AssertionError(status(manager).toString(), e);
    }
  }

  /** Loads keys until the cache keeps them, which for a new form of key takes a proof. */
  @SafeVarargs
  static <K> void fill(KeystampCache<K, String> cache, K... keys) {
    Await.until(
        "the keys to be kept",
        () -> {
          Stream.of(keys).forEach(key -> cache.getOrLoad(key, unused -> "cached"));
          return Stream.of(keys).allMatch(cache::containsKey);
        });
  }

  /** The ids up to 9 that the cache serves. */
  static List<Long> served(KeystampCache<Long, String> cache) {
    return LongStream.rangeClosed(1, 9).boxed().filter(id -> cache.get(id) != null).toList();
  }

  /** Waits for the leader to report something with these words, and returns it with its advice. */
  static String finding(CacheManager manager, String words) {
    Supplier<Optional<String>> found =
        () ->
            texts(status(manager).findings()).stream()
                .filter(each -> each.contains(words))
                .findFirst();
    try {
      Await.until("a finding", () -> found.get().isPresent());
    } catch (IllegalStateException e) {
      throw new AssertionError(status(manager).toString(), e);
    }
    return found.get().orElseThrow();
  }

  static List<String> texts(List<Finding> findings) {
    return findings.stream()
        .map(each -> each.level() + " " + each.message() + " " + each.advice())
        .toList();
  }

  /** Runs the statements that a finding gives. */
  void obey(String finding) {
    Matcher run = Pattern.compile("[Rr]un[^:]*: (.*;)").matcher(finding);
    assertThat(run.find()).as(finding).isTrue();
    database.execute(run.group(1).split(";"));
  }

  @Override
  public void close() {
    managers.forEach(CacheManager::close);
  }
}
