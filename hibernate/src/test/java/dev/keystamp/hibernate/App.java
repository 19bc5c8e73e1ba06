package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.hibernate.Model.Author;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.hibernate.Model.Kind;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisServer;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.transaction.Synchronization;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.SessionEventListener;
import org.hibernate.SessionFactory;
import org.hibernate.SharedSessionContract;
import org.hibernate.cfg.Configuration;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import redis.clients.jedis.Jedis;

/** An application server: a session factory whose SQL is recorded. */
final class App implements AutoCloseable {
  private static final AtomicLong IDS = new AtomicLong(700_000);

  /** Hibernate runs this for a collection that is joined on the code, whatever is cached. */
  private static final String OWNER_BY_CODE =
      "select \\w+\\.id from Author \\w+ where \\w+\\.code=\\?";

  /** Each cache estimates the time by itself, so they differ by a little. */
  private static final long CLOCK_MARGIN_MICROS = 20_000;

  /** A place where a test can run something once, in the middle of this server's work. */
  static final class Hook {
    private final AtomicReference<Runnable> next = new AtomicReference<>();

    void once(Runnable action) {
      next.set(action);
    }

    void run() {
      Runnable action = next.getAndSet(null);
      if (action != null) {
        action.run();
      }
    }

    boolean waiting() {
      return next.get() != null;
    }
  }

  final SessionFactory factory;
  final Hook beforeSql = new Hook();

  /** Runs when Hibernate has something for the cache and is about to hand it over. */
  final Hook beforePut = new Hook();

  /** Runs when the database has committed and the cache does not know yet. */
  final Hook afterCommit = new Hook();

  private final ThreadLocal<List<String>> sql = new ThreadLocal<>();

  App(String database, Map<String, Object> properties) {
    this(database, properties, Model.ALL, configuration -> {});
  }

  App(String database, Map<String, Object> properties, List<Class<?>> entities) {
    this(database, properties, entities, configuration -> {});
  }

  App(
      String database,
      Map<String, Object> properties,
      List<Class<?>> entities,
      Consumer<Configuration> more) {
    Configuration configuration = new Configuration();
    entities.forEach(configuration::addAnnotatedClass);
    Properties all = configuration.getProperties();
    all.put("hibernate.connection.url", database);
    all.put("hibernate.hbm2ddl.auto", "update");
    all.put("hibernate.cache.use_query_cache", "true");
    all.put("hibernate.javax.cache.missing_cache_strategy", "create");
    all.put("hibernate.session_factory.statement_inspector", (StatementInspector) this::record);
    all.putAll(properties);
    more.accept(configuration);
    factory = configuration.buildSessionFactory();
  }

  static String newDatabase() {
    return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;OPTIMIZE_REUSE_RESULTS=0";
  }

  /** Returns the URL, with the login, of an empty database on a real server. */
  static String newDatabase(Dbms dbms) {
    return urlOf(dbms.newDatabase());
  }

  static String urlOf(Database database) {
    return database.url() + "?user=" + Database.USER + "&password=" + Database.PASSWORD;
  }

  static long newId() {
    return IDS.incrementAndGet();
  }

  private String record(String statement) {
    beforeSql.run();
    if (sql.get() != null && !statement.matches(OWNER_BY_CODE)) {
      sql.get().add(statement);
    }
    return statement;
  }

  Session open() {
    Session session = factory.openSession();
    session.addEventListeners(
        new SessionEventListener() {
          @Override
          public void cachePutStart() {
            beforePut.run();
          }
        });
    return session;
  }

  Session begin() {
    Session session = open();
    begin(session);
    return session;
  }

  void begin(SharedSessionContract session) {
    session
        .beginTransaction()
        .registerSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {}

              @Override
              public void afterCompletion(int status) {
                afterCommit.run();
              }
            });
  }

  static void commit(Session session) {
    session.getTransaction().commit();
    session.close();
  }

  /** Reads in a new session, outside a transaction. */
  <T> T read(Function<Session, T> work) {
    try (Session session = open()) {
      return work.apply(session);
    }
  }

  void write(Consumer<Session> work) {
    try (Session session = begin()) {
      try {
        work.accept(session);
      } catch (RuntimeException e) {
        session.getTransaction().rollback();
        throw e;
      }
      session.getTransaction().commit();
    }
  }

  List<String> sqlOf(Runnable work) {
    List<String> statements = new ArrayList<>();
    sql.set(statements);
    try {
      work.run();
    } finally {
      sql.remove();
    }
    return statements;
  }

  /** Reads, and fails if that takes any SQL. */
  <T> T hit(Function<Session, T> work) {
    AtomicReference<T> result = new AtomicReference<>();
    assertThat(sqlOf(() -> result.set(read(work)))).isEmpty();
    return result.get();
  }

  /**
   * Reads until that takes no SQL, since a load right behind a write may be too close to it to be
   * stored. Every read on the way must have had the same answer.
   */
  <T> T warm(Function<Session, T> work) {
    List<T> answers = new ArrayList<>();
    Await.until("a read without SQL", () -> sqlOf(() -> answers.add(read(work))).isEmpty());
    T cached = hit(work);
    if (cached == null || !cached.getClass().isAnnotationPresent(Entity.class)) {
      assertThat(answers).allSatisfy(answer -> assertThat(answer).isEqualTo(cached));
    }
    return cached;
  }

  /** Waits until this server can tell that a new session is younger than all writes so far. */
  void awaitClockOf(RedisServer redis) {
    List<Long> time = redis.call(Jedis::time).stream().map(Long::valueOf).toList();
    long micros = TimeUnit.SECONDS.toMicros(time.get(0)) + time.get(1);
    Function<Session, Long> start =
        session ->
            session
                .unwrap(SessionImplementor.class)
                .getCacheTransactionSynchronization()
                .getCachingTimestamp();
    Await.until("Redis's clock", () -> read(start) > micros + CLOCK_MARGIN_MICROS);
  }

  /** Inserts an item with a stock of 1 behind the cache's back. */
  long newItem() {
    long id = newId();
    jdbc("insert into Item (id, colour, stock) values (" + id + ", 'red', 1)");
    return id;
  }

  void jdbc(String statement) {
    write(session -> session.doWork(connection -> connection.createStatement().execute(statement)));
  }

  void setStock(long id, int stock) {
    write(session -> session.find(Item.class, id).stock = stock);
  }

  static void bulkSetStock(EntityManager session, long id, int stock) {
    session
        .createQuery("update Item set stock = :stock where id = :id")
        .setParameter("stock", stock)
        .setParameter("id", id)
        .executeUpdate();
  }

  /** Finds an item's stock, or null if there is no such item. */
  static Function<Session, Integer> stock(long id) {
    return session -> {
      Item item = session.find(Item.class, id);
      return item == null ? null : item.stock;
    };
  }

  /** A cached query for the same. */
  static Function<Session, Integer> queriedStock(long id) {
    return session -> single(session, "select stock from Item where id = ?1", id);
  }

  static Integer single(EntityManager session, String hql, Object parameter) {
    List<Integer> rows =
        session
            .createQuery(hql, Integer.class)
            .setParameter(1, parameter)
            .setHint("org.hibernate.cacheable", true)
            .getResultList();
    return rows.isEmpty() ? null : rows.get(0);
  }

  static Function<Session, Author> byEmail(String email) {
    return session ->
        session.byNaturalId(Author.class).using("email", email).using("kind", Kind.FREE).load();
  }

  @Override
  public void close() {
    factory.close();
  }
}
