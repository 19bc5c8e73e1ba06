package dev.keystamp.bench;

import static dev.keystamp.bench.CoreSuite.ONE;

import dev.keystamp.bench.Table.Peer;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.DatabaseServer;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** Whole Hibernate transactions of 100 rows, with PostgreSQL and Redis each 1 ms away. */
final class RequestSuite {
  private static final int ROWS = 100;
  private static final int COLD_ROUNDS = 21;
  private static final Duration EACH_WAY = Duration.ofNanos(500_000);
  private static final String NO_CACHE = "no cache";

  private final Table table;
  private final SessionFactory ours;
  private final SessionFactory theirs;
  private final SessionFactory uncached;
  private final AtomicLong ids = new AtomicLong(ROWS);

  private RequestSuite(
      Table table, SessionFactory ours, SessionFactory theirs, SessionFactory uncached) {
    this.table = table;
    this.ours = ours;
    this.theirs = theirs;
    this.uncached = uncached;
  }

  static void run() {
    try (RedisServer redis = RedisServer.start();
        DatabaseServer postgres = Dbms.POSTGRESQL.start();
        FaultProxy toRedis = FaultProxy.start(redis);
        FaultProxy toPostgres = FaultProxy.start(postgres);
        SessionFactory ours =
            sessions(postgres, toPostgres, RegionFactories.keystamp(toRedis.url()));
        SessionFactory theirs =
            sessions(postgres, toPostgres, RegionFactories.redisson(toRedis.url()));
        SessionFactory uncached = sessions(postgres, toPostgres, RegionFactories.none())) {
      toRedis.delay(EACH_WAY);
      toPostgres.delay(EACH_WAY);
      new RequestSuite(new Table(redis), ours, theirs, uncached).rows();
    }
  }

  private void rows() {
    row("query of 100 rows, warm", RequestSuite::query);
    coldQuery("query of 100 rows, cold");
    row("cached collection of 100", session -> whole(session.find(Team.class, 0L).members));
    row("load and update 100", session -> query(session).forEach(account -> account.logins++));
    row(
        "insert 100",
        session ->
            Stream.generate(() -> new Account(User.of(ids.getAndIncrement())))
                .limit(ROWS)
                .forEach(session::persist));
  }

  private void row(String name, Consumer<Session> request) {
    table.compare(
        name,
        ONE,
        Call.of(n -> ours.inTransaction(request)),
        new Peer(RegionFactories.REDISSON, Call.of(n -> theirs.inTransaction(request))),
        new Peer(NO_CACHE, Call.of(n -> uncached.inTransaction(request))));
  }

  private void coldQuery(String name) {
    table.compareCost(name, "ms", COLD_ROUNDS, cold(ours), RegionFactories.REDISSON, cold(theirs));
    table.compareCost(name, "ms", COLD_ROUNDS, cold(ours), NO_CACHE, cold(uncached));
  }

  private static DoubleSupplier cold(SessionFactory factory) {
    return () -> {
      factory.getCache().evictEntityData(Account.class);
      return Table.millis(() -> factory.fromTransaction(RequestSuite::query));
    };
  }

  private static List<Account> query(Session session) {
    return whole(
        session
            .createSelectionQuery("from Account where id < :end", Account.class)
            .setParameter("end", (long) ROWS)
            .getResultList());
  }

  private static <C extends Collection<Account>> C whole(C accounts) {
    if (accounts.size() != ROWS) {
      throw new IllegalStateException("A request found " + accounts.size() + " rows");
    }
    return accounts;
  }

  private static SessionFactory sessions(
      DatabaseServer postgres, FaultProxy link, Map<String, Object> cache) {
    Configuration configuration =
        new Configuration()
            .addAnnotatedClass(Account.class)
            .addAnnotatedClass(Team.class)
            .setProperty("hibernate.connection.url", postgres.newDatabase().urlThrough(link))
            .setProperty("hibernate.connection.username", Database.USER)
            .setProperty("hibernate.connection.password", Database.PASSWORD)
            .setProperty("hibernate.hbm2ddl.auto", "create")
            .setProperty("hibernate.jdbc.batch_size", ROWS)
            .setProperty("hibernate.cache.use_query_cache", true);
    configuration.getProperties().putAll(cache);
    SessionFactory factory = configuration.buildSessionFactory();
    Team team = new Team();
    Users.range(0, ROWS).values().forEach(user -> team.members.add(new Account(user)));
    factory.inTransaction(
        session -> {
          team.members.forEach(session::persist);
          session.persist(team);
        });
    return factory;
  }
}
