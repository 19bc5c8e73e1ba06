package dev.keystamp.bench;

import static dev.keystamp.bench.CoreSuite.BOTH;
import static dev.keystamp.bench.CoreSuite.ONE;
import static dev.keystamp.bench.Users.key;
import static dev.keystamp.bench.Users.value;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.bench.Table.Peer;
import dev.keystamp.spring.KeystampSpringCacheManager;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** Calls through Hibernate, Spring's annotations and the command line. */
final class FrameworkSuite {

  private FrameworkSuite() {}

  static void run() {
    try (RedisServer server = RedisServer.start()) {
      Table table = new Table(server);
      hibernate(table, server.url());
      spring(table, server);
      commandLine(table, server.url());
    }
  }

  private static void hibernate(Table table, String url) {
    try (SessionFactory ours = sessions("ours", RegionFactories.keystamp(url));
        SessionFactory near =
            sessions(
                "near",
                Map.of(
                    RegionFactories.PROPERTY,
                    "keystamp",
                    "keystamp.url",
                    url,
                    "keystamp.defaults.near.max-entries",
                    "20000"));
        SessionFactory theirs = sessions("theirs", RegionFactories.redisson(url))) {
      table.compare(
          "Hibernate find", BOTH, find(ours), new Peer(RegionFactories.REDISSON, find(theirs)));
      table.compare(
          "Hibernate find, near cache",
          BOTH,
          find(near),
          new Peer(RegionFactories.REDISSON, find(theirs)));
      table.compare(
          "Hibernate cached query",
          ONE,
          query(ours),
          new Peer(RegionFactories.REDISSON, query(theirs)));
      table.compare(
          "Hibernate update",
          ONE,
          update(ours),
          new Peer(RegionFactories.REDISSON, update(theirs)));
    }
  }

  private static SessionFactory sessions(String name, Map<String, Object> settings) {
    Configuration configuration =
        new Configuration()
            .addAnnotatedClass(Account.class)
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1")
            .setProperty("hibernate.connection.pool_size", "40")
            .setProperty("hibernate.hbm2ddl.auto", "create")
            .setProperty("hibernate.cache.use_query_cache", "true")
            .setProperty("hibernate.cache.region_prefix", name);
    configuration.getProperties().putAll(settings);
    SessionFactory factory = configuration.buildSessionFactory();
    factory.inTransaction(
        session -> Users.forEach((id, user) -> session.persist(new Account(user))));
    Users.readAll(find(factory));
    factory.getStatistics().setStatisticsEnabled(true);
    Users.readAll(find(factory));
    factory.getStatistics().setStatisticsEnabled(false);
    if (factory.getStatistics().getSecondLevelCacheHitCount() != Users.COUNT) {
      throw new IllegalStateException("Some finds went to the database: " + name);
    }
    return factory;
  }

  private static Call find(SessionFactory factory) {
    return Call.hit(n -> factory.fromSession(session -> session.find(Account.class, key(n))));
  }

  private static Call query(SessionFactory factory) {
    return n ->
        factory.fromSession(
            session ->
                session
                    .createSelectionQuery(
                        "select a.email from Account a where a.id = :id", String.class)
                    .setParameter("id", key(n % 100))
                    .setCacheable(true)
                    .getSingleResult());
  }

  private static Call update(SessionFactory factory) {
    return n -> factory.fromTransaction(session -> session.find(Account.class, key(n)).logins++);
  }

  private static void spring(Table table, RedisServer server) {
    try (KeystampCacheManager manager = Providers.keystamp(server.url());
        SpringRedis redis = new SpringRedis(server);
        AnnotationConfigApplicationContext ours = context(new KeystampSpringCacheManager(manager));
        AnnotationConfigApplicationContext theirs = context(redis.manager)) {
      Services services =
          new Services(table, ours.getBean(Directory.class), theirs.getBean(Directory.class));
      Users.readAll(n -> services.ours.find(key(n)), n -> services.theirs.find(key(n)));
      services.row("@Cacheable hit", BOTH, directory -> n -> directory.find(key(n)));
      services.row("@Cacheable(sync) hit", BOTH, directory -> n -> directory.findOnce(key(n)));
      services.row("@CachePut", BOTH, directory -> n -> directory.save(key(n), value(n)));
      services.row(
          "@CacheEvict, @Cacheable miss",
          ONE,
          directory ->
              n -> {
                directory.forget(key(n));
                return directory.find(key(n));
              });
    }
  }

  private static AnnotationConfigApplicationContext context(CacheManager caches) {
    AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
    context.registerBean(CacheManager.class, () -> caches);
    context.register(Directory.class);
    context.refresh();
    return context;
  }

  private record Services(Table table, Directory ours, Directory theirs) {
    void row(String name, List<Integer> threads, Function<Directory, Call> call) {
      table.compare(
          name,
          threads,
          call.apply(ours),
          new Peer("Spring RedisCacheManager", call.apply(theirs)));
    }
  }

  /** A service with Spring's caching annotations. */
  @EnableCaching
  public static class Directory {
    /** Reads through the cache. */
    @Cacheable("people")
    public User find(Long id) {
      return value(id.intValue());
    }

    /** The same, with one load for all callers. */
    @Cacheable(cacheNames = "people", sync = true)
    public User findOnce(Long id) {
      return value(id.intValue());
    }

    /** Replaces an entry. */
    @CachePut(cacheNames = "people", key = "#p0")
    public User save(Long id, User user) {
      return user;
    }

    /** Evicts an entry. */
    @CacheEvict("people")
    public void forget(Long id) {}
  }

  private static void commandLine(Table table, String url) {
    try (KeystampCacheManager manager = Providers.keystamp(url)) {
      var cache = manager.createCache("many", Providers.<Long, User>withTtl());
      for (int count : List.of(10_000, 100_000)) {
        cache.putAll(Users.range(0, count));
        for (String words : List.of("show many 42", "list")) {
          table.compareCost(
              "keystamp %s, %,d entries".formatted(words.split(" ", -1)[0], count),
              "ms",
              3,
              () -> command(words + " --url " + url),
              "keystamp --help",
              () -> command("--help"));
        }
      }
    }
  }

  private static double command(String words) {
    return Table.millis(
        () -> {
          try (ChildJvm child = ChildJvm.start(dev.keystamp.cli.Main.class, words.split(" ", -1))) {
            if (child.awaitExit() != 0) {
              throw new IllegalStateException(child.errorOutput());
            }
            return child;
          }
        });
  }
}
