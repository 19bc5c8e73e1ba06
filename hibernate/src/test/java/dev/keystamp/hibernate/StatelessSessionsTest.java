package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.hibernate.Model.Author;
import dev.keystamp.hibernate.Model.Book;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.hibernate.Model.Visit;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.StatelessSession;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Hibernate tells a cache little or nothing of these writes. */
@ParameterizedClass
@EnumSource(Dbms.class)
class StatelessSessionsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static String database;
  private static App a;
  private static App b;

  @Parameter Dbms dbms;

  private final long id = App.newId();
  private Object seen;

  /** Not cached, and in two tables, which PostgreSQL updates in one query. */
  @Entity(name = "Vehicle")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Vehicle {
    @Id long id;
    int wheels = 1;
  }

  @Entity(name = "Truck")
  static class Truck extends Vehicle {
    int axles = 1;
  }

  @Entity(name = "Critic")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  @NaturalIdCache
  static class Critic {
    @Id long id;

    @NaturalId(mutable = true)
    String email;

    @ElementCollection
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<String> tags = Set.of("poet");
  }

  @BeforeParameterizedClassInvocation
  static void start(Dbms dbms) {
    database = App.newDatabase(dbms);
    List<Class<?>> entities =
        List.of(
            Item.class,
            Visit.class,
            Author.class,
            Book.class,
            Vehicle.class,
            Truck.class,
            Critic.class);
    Map<String, Object> properties = Adapter.KEYSTAMP.properties(redis.url());
    b = new App(database, properties, entities);
    properties.put("hibernate.connection.autocommit", "true");
    properties.put("hibernate.jdbc.batch_size", "0");
    properties.put("hibernate.allow_update_outside_transaction", "true");
    properties.put("hibernate.cache.auto_evict_collection_cache", "true");
    a = new App(database, properties, entities);
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    a.close();
    b.close();
    redis.get().flushAll();
  }

  /** Another server must see the change from the commit on, and then cache it. */
  private <T> void assertFollows(
      Function<Session, T> read, Consumer<StatelessSession> change, T after) {
    T before = b.warm(read);
    assertThat(before).isNotEqualTo(after);
    try (StatelessSession session = a.factory.openStatelessSession()) {
      a.begin(session);
      change.accept(session);
      assertThat(b.read(read)).isEqualTo(before);
      a.afterCommit.once(() -> seen = b.read(read));
      session.getTransaction().commit();

      assertThat(seen).isEqualTo(after);
      assertThat(after == null ? b.read(read) : b.warm(read)).isEqualTo(after);
    }
  }

  @Test
  void entities() {
    long item = b.newItem();
    assertFollows(App.stock(item), session -> session.update(new Item(item, 2)), 2);
    assertFollows(App.stock(item), session -> session.upsert(new Item(item, 3)), 3);
    assertFollows(App.stock(item), session -> session.delete(new Item(item, 3)), null);
  }

  @Test
  void queries() {
    Function<Session, Integer> stock = App.queriedStock(id);
    assertFollows(stock, session -> session.insert(new Item(id, 1)), 1);
    assertFollows(stock, session -> session.update(new Item(id, 2)), 2);
    assertFollows(stock, session -> session.upsert(new Item(id, 3)), 3);
    assertFollows(stock, session -> session.delete(new Item(id, 3)), null);
  }

  @Test
  void bulkUpdatesOfEntitiesThatAreNotCached() {
    Truck truck = new Truck();
    truck.id = id;
    b.write(session -> session.persist(truck));
    b.jdbc("insert into Visit (id, pages) values (" + id + ", 1)");
    Function<Session, Integer> pages =
        session -> App.single(session, "select pages from Visit where id = ?1", id);

    assertFollows(
        pages,
        session -> session.createMutationQuery("update Visit set pages = 2").executeUpdate(),
        2);
    assertFollows(
        pages,
        session -> session.createNativeMutationQuery("update Visit set pages = 3").executeUpdate(),
        3);
    assertFollows(
        session -> App.single(session, "select wheels + axles from Truck where id = ?1", id),
        session ->
            session.createMutationQuery("update Truck set wheels = 6, axles = 3").executeUpdate(),
        9);
  }

  @Test
  void collectionsAndNaturalIds() {
    Critic critic = new Critic();
    critic.id = id;
    critic.email = id + "@example.org";
    b.write(session -> session.persist(critic));
    critic.tags = Set.of("critic");

    assertFollows(
        session -> Set.copyOf(session.find(Critic.class, id).tags),
        session -> session.update(critic),
        Set.of("critic"));
    assertFollows(
        session ->
            App.single(session, "select length(t) from Critic c join c.tags t where c.id = ?1", id),
        session -> {
          critic.tags = Set.of("biographer");
          session.update(critic);
        },
        10);
    critic.email = "moved" + critic.email;
    assertFollows(
        session ->
            session
                .bySimpleNaturalId(Critic.class)
                .loadOptional(id + "@example.org")
                .map(found -> found.id)
                .orElse(null),
        session -> session.update(critic),
        null);
  }

  @Test
  void writesOutsideATransaction() {
    long item = b.newItem();
    List<Function<Session, Integer>> reads = List.of(App.stock(item), App.queriedStock(item));
    try (StatelessSession session = a.factory.openStatelessSession()) {
      reads.forEach(b::warm);
      a.beforeSql.once(() -> reads.forEach(b::read));
      session.update(new Item(item, 2));
      assertThat(reads.stream().map(b::read)).containsOnly(2);
      assertThat(reads.stream().map(b::warm)).containsOnly(2);

      session.createMutationQuery("update Item set stock = 3 where id = " + item).executeUpdate();
      assertThat(reads.stream().map(b::read)).containsOnly(3);
    }
    assertThat(reads.stream().map(b::warm)).containsOnly(3);

    try (Session session = a.open()) {
      session.find(Item.class, item).stock = 4;
      session.flush();
      assertThat(reads.stream().map(b::read)).containsOnly(4);
    }
    assertThat(reads.stream().map(b::warm)).containsOnly(4);
  }

  @Test
  void aSessionOnASuppliedConnectionThatClosesBeforeTheCommit() throws SQLException {
    b.write(session -> session.persist(new Book(id, null)));
    Function<Session, Boolean> exists = session -> session.find(Book.class, id) != null;
    b.warm(exists);
    try (Connection connection = DriverManager.getConnection(database)) {
      connection.setAutoCommit(false);
      try (StatelessSession session = a.factory.openStatelessSession(connection)) {
        session.delete(new Book(id, null));
      }
      b.warm(App.stock(b.newItem())); // By now, a load of a key that is not held is stored.
      assertThat(b.read(exists)).isTrue();
      connection.commit();
    }

    assertThat(b.read(exists)).isFalse();
  }

  @Test
  void aCollectionThatHibernateEvictsByItselfIsHeldAtTheCommit() {
    b.write(
        session -> {
          Author author = new Author(id);
          Book book = new Book(id, author);
          author.edited.add(book);
          session.persist(author);
          session.persist(book);
        });
    Function<Session, Integer> written =
        session -> {
          Author author = session.find(Author.class, id);
          return author.written.size() + author.edited.size();
        };
    assertThat(b.warm(written)).isEqualTo(2);
    a.afterCommit.once(() -> seen = b.read(written));
    a.write(session -> session.remove(session.find(Book.class, id)));

    assertThat(seen).isEqualTo(0);
  }
}
