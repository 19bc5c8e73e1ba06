package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.hibernate.Model.Account;
import dev.keystamp.hibernate.Model.Author;
import dev.keystamp.hibernate.Model.Dog;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.hibernate.CacheMode;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

/** Sessions and transactions of every shape, on a database that repeats its reads. */
class SessionsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static App a;
  private static App b;
  private long id;
  private long other;

  @BeforeAll
  static void start() {
    String database = App.newDatabase();
    Map<String, Object> properties = Adapter.KEYSTAMP.properties(redis.url());
    b = new App(database, properties);
    properties.put("hibernate.connection.isolation", "REPEATABLE_READ");
    a = new App(database, properties);
  }

  @AfterAll
  static void stop() {
    a.close();
    b.close();
  }

  @BeforeEach
  void insertTwoItems() {
    b.warm(App.stock(b.newItem()));
    id = b.newItem();
    other = b.newItem();
  }

  /** Puts more time between two steps than a reply from Redis can be late by. */
  private static void pause() throws InterruptedException {
    Thread.sleep(300);
  }

  @Test
  void aSnapshotFromBeforeAWriteIsNeitherStoredNorMixedWithNewerRows() throws Exception {
    Session reader = a.begin();
    reader.find(Item.class, other);
    b.setStock(id, 2);
    pause();
    assertThat(App.stock(id).apply(reader)).isEqualTo(1);

    b.factory.getCache().evictEntityData(Item.class, id);
    reader.clear();
    assertThat(App.stock(id).apply(reader)).isEqualTo(1);
    assertThat(App.queriedStock(id).apply(reader)).isEqualTo(1);
    App.commit(reader);

    assertThat(b.read(App.stock(id))).isEqualTo(2);
    assertThat(b.read(App.queriedStock(id))).isEqualTo(2);
  }

  @Test
  void aSessionOpenedOnAnothersConnectionHasItsSnapshot() throws Exception {
    Session parent = a.begin();
    parent.find(Item.class, other);
    b.write(session -> session.remove(session.find(Item.class, id)));
    pause();
    try (Session child = sharing(parent)) {
      assertThat(App.stock(id).apply(child)).isEqualTo(1);
      assertThat(App.queriedStock(id).apply(child)).isEqualTo(1);
    }
    App.commit(parent);

    assertThat(b.read(App.stock(id))).isNull();
    assertThat(b.read(App.queriedStock(id))).isNull();
  }

  @Test
  void aWriteInASessionOnAnothersConnectionEndsWithItsTransaction() {
    b.warm(App.stock(id));
    b.warm(App.queriedStock(id));
    Session parent = a.begin();
    try (Session child = sharing(parent)) {
      child.find(Item.class, id).stock = 2;
      child.flush();
    }
    App.commit(parent);

    assertThat(b.warm(App.stock(id))).isEqualTo(2);
    assertThat(b.warm(App.queriedStock(id))).isEqualTo(2);
  }

  private static Session sharing(Session parent) {
    return parent.sessionWithOptions().connection().openSession();
  }

  @Test
  void aLaterTransactionOfOneSessionStoresItsLoads() throws Exception {
    try (Session session = a.begin()) {
      App.bulkSetStock(session, id, 2);
      session.getTransaction().commit();
      pause();
      session.beginTransaction();
      session.getTransaction().commit();
      session.beginTransaction();
      assertThat(App.stock(id).apply(session)).isEqualTo(2);
      assertThat(b.hit(App.stock(id))).isEqualTo(2);
      session.getTransaction().commit();
    }
  }

  @Test
  void aRollbackLeavesNothingOfItsChangesAndHoldsNothing() {
    long inserted = App.newId();
    b.warm(App.queriedStock(id));
    try (Session session = a.begin()) {
      session.find(Item.class, id).stock = 2;
      session.persist(new Item(inserted, 7));
      session.persist(new Author(id));
      session.flush();
      App.bulkSetStock(session, other, 3);
      session.clear();
      for (var row : Map.of(id, 2, other, 3, inserted, 7).entrySet()) {
        assertThat(App.stock(row.getKey()).apply(session)).isEqualTo(row.getValue());
        assertThat(App.queriedStock(row.getKey()).apply(session)).isEqualTo(row.getValue());
      }
      assertThat(App.byEmail(id + "@example.org").apply(session)).isNotNull();
      assertThat(b.read(App.stock(id))).isEqualTo(1);
      assertThat(b.read(App.queriedStock(other))).isEqualTo(1);
      session.getTransaction().rollback();
    }

    assertThat(b.read(App.stock(inserted))).isNull();
    assertThat(b.read(App.byEmail(id + "@example.org"))).isNull();
    assertThat(b.warm(App.queriedStock(inserted))).isNull();
    for (long row : List.of(id, other)) {
      assertThat(b.warm(App.stock(row))).isEqualTo(1);
      assertThat(b.warm(App.queriedStock(row))).isEqualTo(1);
    }
  }

  @Test
  void aLoadAfterAWriteIsStoredAtTheCommit() throws Exception {
    pause();
    a.write(
        session -> {
          session.persist(new Dog());
          session.find(Item.class, id);
          assertThat(b.factory.getCache().containsEntity(Item.class, id)).isFalse();
        });

    assertThat(b.hit(App.stock(id))).isEqualTo(1);
  }

  @Test
  void anUpdateAndAnInsertAreStoredByTheirCommit() throws Exception {
    long inserted = App.newId();
    pause();
    a.write(
        session -> {
          session.find(Item.class, id).stock = 2;
          session.persist(new Item(inserted, 7));
        });

    assertThat(b.hit(App.stock(id))).isEqualTo(2);
    assertThat(b.hit(App.stock(inserted))).isEqualTo(7);
  }

  @Test
  void severalChangesOfOneRowInOneTransaction() {
    a.write(
        session -> {
          Item item = session.find(Item.class, id);
          item.stock = 2;
          session.flush();
          item.stock = 3;
          session.find(Item.class, other).stock = 4;
          session.flush();
          App.bulkSetStock(session, other, 5);
        });

    assertThat(b.warm(App.stock(id))).isEqualTo(3);
    assertThat(b.warm(App.stock(other))).isEqualTo(5);
    assertThat(b.warm(App.queriedStock(other))).isEqualTo(5);
  }

  @Test
  void aFailedOptimisticLockHoldsNothing() {
    b.jdbc("insert into Account (id, version, balance, overdraft) values (" + id + ", 0, 1, 0)");
    Session loser = b.begin();
    loser.find(Account.class, id).balance = 2;
    a.write(session -> session.find(Account.class, id).balance = 3);
    assertThatThrownBy(() -> App.commit(loser)).isInstanceOf(PersistenceException.class);
    loser.close();

    assertThat(b.<Integer>warm(session -> session.find(Account.class, id).balance)).isEqualTo(3);
  }

  @Test
  void refreshModeReplacesAnEntryAndAPlainLoadDoesNot() throws Exception {
    pause();
    b.warm(App.stock(id));
    b.jdbc("update Item set stock = 2 where id = " + id);
    Function<EntityManager, ?> query =
        session -> session.createQuery("from Item where id = " + id).getResultList();
    b.read(query::apply);
    assertThat(b.hit(App.stock(id))).isEqualTo(1);

    b.read(
        session -> {
          session.setCacheMode(CacheMode.REFRESH);
          return query.apply(session);
        });
    assertThat(b.hit(App.stock(id))).isEqualTo(2);
  }

  @Test
  void aCachedFindIsOneMgetAndASessionCostsNothing() throws Exception {
    try (RedisServer quiet = RedisServer.start();
        Jedis jedis = quiet.client();
        App app =
            new App(
                App.newDatabase(), Adapter.KEYSTAMP.properties(quiet.url()), List.of(Item.class))) {
      Function<Session, Integer> find = App.stock(app.newItem());
      app.warm(find);
      pause();
      jedis.configResetStat();
      for (int i = 0; i < 50; i++) {
        App.commit(app.begin());
        app.hit(find);
        assertThat(app.sqlOf(() -> app.write(find::apply))).isEmpty();
      }
      assertThat(
              jedis
                  .info("commandstats")
                  .lines()
                  .filter(line -> line.matches("cmdstat_(?!config|ping).*")))
          .singleElement()
          .asString()
          .startsWith("cmdstat_mget:calls=100,");
    }
  }
}
