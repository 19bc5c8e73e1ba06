package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.hibernate.Model.Account;
import dev.keystamp.hibernate.Model.Author;
import dev.keystamp.hibernate.Model.Dog;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.hibernate.CacheMode;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Sessions and transactions of every shape, on a database that repeats its reads. */
@ParameterizedClass
@EnumSource(Dbms.class)
class SessionsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static App a;
  private static App b;

  @Parameter Dbms dbms;

  private long id;
  private long other;
  private List<Object> seen;

  @BeforeParameterizedClassInvocation
  static void start(Dbms dbms) {
    String database = App.newDatabase(dbms);
    Map<String, Object> properties = Adapter.KEYSTAMP.properties(redis.url());
    b = new App(database, properties);
    properties.put("hibernate.connection.isolation", "REPEATABLE_READ");
    a = new App(database, properties);
  }

  @AfterParameterizedClassInvocation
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

  private static void letWritesAge() {
    a.awaitClockOf(redis.get());
  }

  @Test
  void aSnapshotFromBeforeAWriteIsNeitherStoredNorMixedWithNewerRows() {
    Session reader = a.begin();
    reader.find(Item.class, other);
    b.setStock(id, 2);
    letWritesAge();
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
  void aSessionOpenedOnAnothersConnectionHasItsSnapshot() {
    Session parent = a.begin();
    parent.find(Item.class, other);
    b.write(session -> session.remove(session.find(Item.class, id)));
    letWritesAge();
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
  void aLaterTransactionOfOneSessionStoresItsLoads() {
    try (Session session = a.begin()) {
      App.bulkSetStock(session, id, 2);
      session.getTransaction().commit();
      letWritesAge();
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
  void aLoadAfterAWriteIsStoredAtTheCommit() {
    letWritesAge();
    a.write(
        session -> {
          session.persist(new Dog());
          session.find(Item.class, id);
          assertThat(b.factory.getCache().containsEntity(Item.class, id)).isFalse();
        });

    assertThat(b.hit(App.stock(id))).isEqualTo(1);
  }

  @Test
  void anUpdateAndAnInsertAreStoredByTheirCommit() {
    long inserted = App.newId();
    letWritesAge();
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
  void refreshModesReplaceAnEntryAndAPlainLoadDoesNot() {
    Function<EntityManager, ?> query =
        session -> session.createQuery("from Item where id = " + id).getResultList();
    for (CacheMode mode : CacheMode.values()) {
      if (!mode.name().startsWith("REFRESH")) {
        continue;
      }
      int cached = b.warm(App.stock(id));
      b.jdbc("update Item set stock = stock + 1 where id = " + id);
      b.read(query::apply);
      assertThat(b.hit(App.stock(id))).isEqualTo(cached);

      b.read(
          session -> {
            session.setCacheMode(mode);
            return query.apply(session);
          });
      assertThat(a.hit(App.stock(id))).as(mode.name()).isEqualTo(cached + 1);
    }
  }

  @Test
  void aQueryReplacesAnOlderVersionAndNeverANewerOne() {
    b.jdbc("insert into Account (id, version, balance, overdraft) values (" + id + ", 3, 1, 0)");
    Function<Session, Integer> balance = session -> session.find(Account.class, id).balance;
    Function<EntityManager, ?> query =
        session -> session.createQuery("from Account where id = " + id).getResultList();
    b.warm(balance);

    b.jdbc("update Account set version = 4, balance = 2 where id = " + id);
    b.read(query::apply);
    assertThat(a.hit(balance)).isEqualTo(2);

    // What a replica that lags would answer.
    b.jdbc("update Account set version = 3, balance = 1 where id = " + id);
    b.read(query::apply);
    assertThat(b.hit(balance)).isEqualTo(2);
  }

  @Test
  void keysAreHeldAtTheCommitHoweverLongAgoTheFlushWas() {
    a.write(
        session -> {
          session.find(Item.class, id).stock = 2;
          session.flush();
          redis.get().flushAll(); // As if whatever the flush left in Redis had run out.
          assertThat(b.warm(App.stock(id))).isEqualTo(1);
          assertThat(b.warm(App.queriedStock(id))).isEqualTo(1);
          a.afterCommit.once(
              () -> seen = List.of(b.read(App.stock(id)), b.read(App.queriedStock(id))));
        });

    assertThat(seen).containsExactly(2, 2);
  }

  @Test
  void aSessionThatFlushesDuringAnothersCommitIsHeldToo() {
    b.warm(App.stock(id));
    b.warm(App.queriedStock(id));
    Session parent = a.begin();
    try (Session child = sharing(parent)) {
      child.find(Item.class, id).stock = 2;
      a.afterCommit.once(() -> seen = List.of(b.read(App.stock(id)), b.read(App.queriedStock(id))));
      parent.getTransaction().commit();
    }
    parent.close();

    assertThat(seen).containsExactly(2, 2);
  }

  @Test
  void aRowThatIsWrittenAndThenDeletedIsNotStored() {
    long inserted = App.newId();
    long inBulk = App.newId();
    a.write(
        session -> {
          session.persist(new Item(inserted, 1));
          session.find(Item.class, id).stock = 2;
          session.flush();
          List.of(id, inserted).forEach(row -> session.remove(session.find(Item.class, row)));
        });
    assertThat(b.read(App.stock(id))).isNull();
    assertThat(b.read(App.stock(inserted))).isNull();

    a.write(
        session -> {
          session.persist(new Item(inBulk, 1));
          session.flush();
          ((EntityManager) session).createQuery("delete Item where id = " + inBulk).executeUpdate();
        });
    assertThat(b.read(App.stock(inBulk))).isNull();
  }

  @Test
  void aNaturalIdThatMovesToAnotherRowIsHeldAtTheCommit() {
    a.write(session -> session.persist(new Author(id)));
    Function<Session, Long> owner = App.byEmail(id + "@example.org").andThen(found -> found.id);
    b.warm(owner);
    a.write(
        session -> {
          session.remove(session.find(Author.class, id));
          session.flush();
          Author heir = new Author(other);
          heir.email = id + "@example.org";
          session.persist(heir);
          a.afterCommit.once(() -> seen = List.of(b.read(owner)));
        });

    assertThat(seen).containsExactly(other);
    assertThat(b.warm(owner)).isEqualTo(other);
  }

  @Test
  void aListenerThatFailsAfterTheCommitLeavesNothingHeld() {
    try (Session session = a.begin()) {
      session.find(Item.class, id).stock = 2;
      a.afterCommit.once(
          () -> {
            throw new IllegalStateException("from a listener");
          });
      assertThatThrownBy(session.getTransaction()::commit)
          .hasStackTraceContaining("from a listener");
    }

    assertThat(b.warm(App.stock(id))).isEqualTo(2);
  }
}
