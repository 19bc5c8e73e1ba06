package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.hibernate.Model.Account;
import dev.keystamp.hibernate.Model.Author;
import dev.keystamp.hibernate.Model.Book;
import dev.keystamp.hibernate.Model.Country;
import dev.keystamp.hibernate.Model.Flag;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.hibernate.Model.Visit;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/**
 * Forces each interleaving between two servers. The stock adapter must serve the replaced value,
 * which shows that the race took place, and the region factory must not.
 */
@ParameterizedClass
@EnumSource(Dbms.class)
class RacesTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final List<Class<?>> ENTITIES =
      List.of(
          Item.class,
          Account.class,
          Visit.class,
          Flag.class,
          Country.class,
          Author.class,
          Book.class);

  private record Servers(String database, Racer first, Racer second) {}

  private static final Map<Adapter, Servers> servers = new EnumMap<>(Adapter.class);

  @Parameter Dbms dbms;

  private Adapter adapter;
  private Racer first;
  private Racer second;
  private App a;
  private App b;
  private long id;
  private Integer seen;

  private void start(Adapter chosen) {
    adapter = chosen;
    Servers pair =
        servers.computeIfAbsent(
            chosen,
            key -> {
              String database = App.newDatabase(dbms);
              return new Servers(database, racer(database), racer(database));
            });
    first = pair.first;
    second = pair.second;
    a = first.app;
    b = second.app;
    // Once a new row can be cached, no earlier write is close enough to refuse a load by itself.
    long probe = a.newItem();
    a.warm(App.stock(probe));
    b.warm(App.stock(a.newItem()));
    id = a.newItem();
  }

  private Racer racer(String database) {
    return new Racer(adapter, database, adapter.properties(redis.url()), ENTITIES, more -> {});
  }

  @AfterEach
  void everyStepRan() {
    second.setClockAhead(Duration.ZERO);
    assertThat(first.ranAllHooks() && second.ranAllHooks()).isTrue();
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    servers
        .values()
        .forEach(
            pair -> {
              pair.first.app.close();
              pair.second.app.close();
            });
    servers.clear();
    redis.get().flushAll();
  }

  private <T> void assertOnlyStockIsStale(T actual, T replaced, T current) {
    assertThat(actual).isEqualTo(adapter == Adapter.STOCK ? replaced : current);
  }

  private void lose(String pattern) {
    try (Jedis jedis = redis.get().client()) {
      Set<String> keys = jedis.keys(adapter + ":" + pattern);
      assertThat(keys).isNotEmpty();
      keys.forEach(jedis::del);
    }
  }

  private long newVisit() {
    Visit visit = new Visit();
    visit.id = App.newId();
    a.write(session -> session.persist(visit));
    return visit.id;
  }

  private static Function<Session, Integer> pages(long visit) {
    return session -> App.single(session, "select pages from Visit where id = ?1", visit);
  }

  @ParameterizedTest
  @EnumSource
  void aSlowLoadOfAVersionedRow(Adapter chosen) {
    start(chosen);
    a.jdbc("insert into Account (id, version, balance, overdraft) values (" + id + ", 0, 1, 0)");
    second.beforeStore(() -> a.write(session -> session.find(Account.class, id).balance = 2));
    b.read(session -> session.find(Account.class, id));

    assertOnlyStockIsStale(a.read(session -> session.find(Account.class, id).balance), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void aLateStoreAfterAnUpdate(Adapter chosen) {
    start(chosen);
    a.afterCommit.once(() -> first.beforeStore(() -> b.setStock(id, 3)));
    a.setStock(id, 2);

    assertOnlyStockIsStale(b.read(App.stock(id)), 2, 3);
  }

  @ParameterizedTest
  @EnumSource
  void aLateStoreAfterAnInsert(Adapter chosen) {
    start(chosen);
    long inserted = App.newId();
    a.afterCommit.once(
        () ->
            first.beforeStore(
                () -> b.write(session -> session.remove(session.find(Item.class, inserted)))));
    a.write(session -> session.persist(new Item(inserted, 1)));

    assertOnlyStockIsStale(b.read(App.stock(inserted)), 1, null);
  }

  @ParameterizedTest
  @EnumSource
  void twoWritersLockAtOnce(Adapter chosen) {
    start(chosen);
    a.warm(App.stock(id));
    Session early = a.begin();
    early.find(Item.class, id).stock = 2;
    Session late = b.begin();
    late.find(Item.class, id).stock = 3;

    second.beforeLock(early::flush);
    b.beforeSql.once(
        () -> {
          App.commit(early);
          loadRepeatedly(a, App.stock(id));
        });
    b.afterCommit.once(() -> seen = a.read(App.stock(id)));
    App.commit(late);

    assertOnlyStockIsStale(seen, 2, 3);
  }

  /** Gives a load that is refused only for being close to a write its chance to be stored. */
  private static void loadRepeatedly(App app, Function<Session, ?> load) {
    for (int i = 0; i < 10; i++) {
      app.read(load);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReaderWhoseClockIsAhead(Adapter chosen) {
    start(chosen);
    second.setClockAhead(Duration.ofSeconds(30));
    b.beforePut.once(() -> a.write(session -> session.remove(session.find(Item.class, id))));
    b.read(App.stock(id));

    assertOnlyStockIsStale(b.read(App.stock(id)), 1, null);
  }

  @ParameterizedTest
  @EnumSource
  void aCollectionReadByAServerWhoseClockIsAhead(Adapter chosen) {
    start(chosen);
    a.write(session -> session.persist(new Author(id)));
    b.warm(session -> session.find(Author.class, id));
    Function<Session, Integer> tags = session -> session.find(Author.class, id).tags.size();
    second.setClockAhead(Duration.ofSeconds(30));
    b.beforePut.once(() -> a.write(session -> session.find(Author.class, id).tags.add("critic")));
    b.read(tags);

    assertOnlyStockIsStale(b.read(tags), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void redisEvictsTheNewEntryDuringALoad(Adapter chosen) {
    start(chosen);
    b.beforePut.once(
        () -> {
          a.setStock(id, 2);
          lose("*Item*" + id + "*");
        });
    b.read(App.stock(id));

    assertOnlyStockIsStale(a.read(App.stock(id)), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void aBulkUpdateDuringALoad(Adapter chosen) {
    start(chosen);
    b.beforePut.once(() -> a.write(session -> App.bulkSetStock(session, id, 2)));
    b.read(App.stock(id));

    assertOnlyStockIsStale(a.read(App.stock(id)), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void aLoadDuringABulkUpdate(Adapter chosen) {
    start(chosen);
    a.write(
        session -> {
          App.bulkSetStock(session, id, 2);
          loadRepeatedly(b, App.stock(id));
          a.afterCommit.once(() -> seen = b.read(App.stock(id)));
        });

    assertOnlyStockIsStale(seen, 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void aLoadDuringAStatelessSessionsBulkUpdate(Adapter chosen) {
    start(chosen);
    try (StatelessSession session = a.factory.openStatelessSession()) {
      session.beginTransaction();
      session.createMutationQuery("update Item set stock = 2 where id = " + id).executeUpdate();
      loadRepeatedly(b, App.stock(id));
      session.getTransaction().commit();
    }

    assertOnlyStockIsStale(b.read(App.stock(id)), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void aBulkUpdateClearsAnotherWritersLock(Adapter chosen) {
    start(chosen);
    long other = a.newItem();
    a.write(
        session -> {
          session.find(Item.class, id).stock = 2;
          session.flush();
          b.write(bulk -> App.bulkSetStock(bulk, other, 5));
          loadRepeatedly(b, App.stock(id));
          a.afterCommit.once(() -> seen = b.read(App.stock(id)));
        });

    assertOnlyStockIsStale(seen, 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void anotherDeployWritesDuringALoad(Adapter chosen) {
    start(chosen);
    Map<String, Object> properties = adapter.properties(redis.url());
    if (adapter == Adapter.STOCK) {
      Properties labelled = new Properties();
      labelled.putAll(Map.of("keystamp.prefix", adapter.name(), "keystamp.defaults.schema", "old"));
      properties.put(
          "hibernate.javax.cache.cache_manager",
          new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), null, labelled));
    }
    try (App old =
        new App(
            servers.get(adapter).database,
            properties,
            List.of(Item.class),
            DeploysTest::withoutColour)) {
      b.beforePut.once(() -> old.setStock(id, 2));
      b.read(App.stock(id));
    }

    assertOnlyStockIsStale(a.read(App.stock(id)), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void aSlowLoadOfANonStrictRow(Adapter chosen) {
    start(chosen);
    a.jdbc("insert into Flag (id, level) values (" + id + ", 1)");
    b.beforePut.once(() -> a.write(session -> session.find(Flag.class, id).level = 2));
    b.read(session -> session.find(Flag.class, id));

    assertOnlyStockIsStale(a.read(session -> session.find(Flag.class, id).level), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void aReadOnlyRowIsDeletedDuringALoad(Adapter chosen) {
    start(chosen);
    a.jdbc("insert into Country (code) values ('NZ')");
    b.beforePut.once(() -> a.write(session -> session.remove(session.find(Country.class, "NZ"))));
    b.read(session -> session.find(Country.class, "NZ"));

    assertOnlyStockIsStale(
        a.read(session -> session.find(Country.class, "NZ")) != null, true, false);
  }

  @ParameterizedTest
  @EnumSource
  void aLoadOfTheTransactionsOwnChangeThatIsRolledBack(Adapter chosen) {
    start(chosen);
    a.write(session -> session.persist(new Author(id)));
    a.jdbc("insert into Book (id) values (" + id + ")");
    Function<Session, Integer> books = session -> session.find(Author.class, id).written.size();
    a.warm(session -> session.find(Book.class, id));
    try (Session session = a.begin()) {
      session.find(Book.class, id).author = session.find(Author.class, id);
      session.flush();
      assertThat(books.apply(session)).isEqualTo(1);
      session.getTransaction().rollback();
    }

    assertOnlyStockIsStale(b.read(books), 1, 0);
  }

  @ParameterizedTest
  @EnumSource
  void redisEvictsATablesTimestamp(Adapter chosen) {
    start(chosen);
    long visit = newVisit();
    b.warm(pages(visit));
    a.write(session -> session.find(Visit.class, visit).pages = 2);
    b.warm(pages(-visit));
    lose("*timestamps*:Visit");
    if (adapter != Adapter.STOCK) {
      lose("*timestamps*#journal");
    }

    assertOnlyStockIsStale(a.read(pages(visit)), 1, 2);
    a.factory.unwrap(SessionFactoryImplementor.class).getCache().getTimestampsCache().clear();
    if (adapter != Adapter.STOCK) {
      lose("*timestamps*#");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aQueryOnAServerWhoseClockIsAhead(Adapter chosen) {
    start(chosen);
    long visit = newVisit();
    second.setClockAhead(Duration.ofSeconds(30));
    b.warm(pages(visit));
    a.write(session -> session.find(Visit.class, visit).pages = 2);

    assertOnlyStockIsStale(a.read(pages(visit)), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void aStalledWriterTurnsATablesTimestampBack(Adapter chosen) {
    start(chosen);
    long mine = newVisit();
    long theirs = newVisit();
    a.afterCommit.once(
        () ->
            first.beforeStore(
                () -> {
                  loadRepeatedly(b, pages(theirs));
                  b.write(session -> session.find(Visit.class, theirs).pages = 2);
                }));
    a.write(session -> session.find(Visit.class, mine).pages = 5);

    assertOnlyStockIsStale(b.read(pages(theirs)), 1, 2);
  }

  @ParameterizedTest
  @EnumSource
  void oneCommitEndsAnothersChangeOfATable(Adapter chosen) {
    start(chosen);
    long mine = newVisit();
    long theirs = newVisit();
    b.write(
        session -> {
          session.find(Visit.class, theirs).pages = 2;
          session.flush();
          a.write(other -> other.find(Visit.class, mine).pages = 5);
          loadRepeatedly(a, pages(theirs));
          b.afterCommit.once(() -> seen = a.read(pages(theirs)));
        });

    assertOnlyStockIsStale(seen, 1, 2);
  }
}
