package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.hibernate.Model.Account;
import dev.keystamp.hibernate.Model.Animal;
import dev.keystamp.hibernate.Model.Author;
import dev.keystamp.hibernate.Model.Book;
import dev.keystamp.hibernate.Model.Country;
import dev.keystamp.hibernate.Model.Digest;
import dev.keystamp.hibernate.Model.Dog;
import dev.keystamp.hibernate.Model.Flag;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.hibernate.Model.Kind;
import dev.keystamp.hibernate.Model.Money;
import dev.keystamp.hibernate.Model.Plan;
import dev.keystamp.hibernate.Model.Price;
import dev.keystamp.hibernate.Model.Rate;
import dev.keystamp.hibernate.Model.RateId;
import dev.keystamp.hibernate.Model.Reading;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import jakarta.persistence.EntityManager;
import java.math.BigDecimal;
import java.net.URI;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.jdbc.connections.spi.AbstractDataSourceBasedMultiTenantConnectionProviderImpl;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What one server has cached, another reads without SQL, until either changes it. */
class MappingsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final Map<Adapter, List<App>> servers = new EnumMap<>(Adapter.class);

  private final long id = App.newId();
  private App a;
  private App b;

  private void start(Adapter adapter) {
    List<App> pair =
        servers.computeIfAbsent(
            adapter,
            key -> {
              String database = App.newDatabase();
              List<Class<?>> entities = new ArrayList<>(Model.ALL);
              entities.add(Enhanced.DOCUMENT);
              entities.add(Reading.class);
              if (adapter == Adapter.STOCK) {
                entities.remove(Digest.class); // It has no transactional access.
              }
              return Stream.generate(
                      () -> new App(database, adapter.properties(redis.url()), entities))
                  .limit(2)
                  .toList();
            });
    a = pair.get(0);
    b = pair.get(1);
  }

  @AfterAll
  static void stop() {
    servers.values().forEach(pair -> pair.forEach(App::close));
  }

  private <T> void assertShared(Function<Session, T> read, T expected) {
    assertThat(a.warm(read)).isEqualTo(expected);
    assertThat(b.hit(read)).isEqualTo(expected);
  }

  private <T> void assertFollows(
      Function<Session, T> read, T before, Consumer<Session> change, T after) {
    assertShared(read, before);
    a.write(change);
    assertThat(b.read(read)).isEqualTo(after);
    if (after != null) {
      assertShared(read, after);
    }
  }

  @Test
  void runsOnTheIntendedHibernate() {
    String version = org.hibernate.Version.getVersionString();
    assertThat(version).isEqualTo(System.getProperty("expected.hibernate", version));
  }

  @ParameterizedTest
  @EnumSource
  void entities(Adapter adapter) {
    start(adapter);
    long item = a.newItem();
    assertThat(a.sqlOf(() -> a.read(App.stock(item))))
        .singleElement()
        .asString()
        .contains("from Item");
    assertFollows(App.stock(item), 1, session -> session.find(Item.class, item).stock = 2, 2);
    assertFollows(App.stock(item), 2, session -> App.bulkSetStock(session, item, 3), 3);
    assertFollows(
        App.stock(item),
        3,
        session ->
            ((EntityManager) session)
                .createNativeQuery("update Item set stock = 4")
                .executeUpdate(),
        4);
    assertFollows(
        App.stock(item), 4, session -> session.remove(session.find(Item.class, item)), null);
  }

  @ParameterizedTest
  @EnumSource
  void convertedAttributesAndSubclasses(Adapter adapter) {
    start(adapter);
    Account account = new Account();
    account.id = id;
    Dog dog = new Dog();
    a.write(session -> List.of(account, dog).forEach(session::persist));

    assertShared(session -> session.find(Account.class, id).overdraft, new Money(500));
    assertShared(session -> ((Dog) session.find(Animal.class, dog.id)).breed, "collie");
  }

  @ParameterizedTest
  @EnumSource
  void enumAndCompositeIdsInOneRegion(Adapter adapter) {
    start(adapter);
    a.write(session -> List.of(new Plan(), new Rate()).forEach(session::persist));
    Function<Session, Plan> plan = session -> session.find(Plan.class, Kind.PAID);
    Function<Session, Rate> rate = session -> session.find(Rate.class, new RateId("NZ", Kind.PAID));

    assertFollows(
        plan.andThen(found -> found.seats), 1, session -> plan.apply(session).seats = 2, 2);
    assertFollows(
        rate.andThen(found -> found.amount), 1, session -> rate.apply(session).amount = 3, 3);
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYSTAMP", "KEYSTAMP_NEAR"})
  void idsThatOnlyTheDatabaseCallsEqual(Adapter adapter) {
    start(adapter);
    a.write(session -> List.of(new Digest(), new Price()).forEach(session::persist));
    Function<Session, Digest> digest = session -> session.find(Digest.class, new byte[] {1, 2, 3});

    assertFollows(
        digest.andThen(found -> found.uses), 1, session -> digest.apply(session).uses = 2, 2);
    assertFollows(
        session -> session.find(Price.class, new BigDecimal("1.5")).uses,
        1,
        session -> session.find(Price.class, new BigDecimal("1.50")).uses = 2,
        2);
  }

  @ParameterizedTest
  @EnumSource
  void readOnlyAndNonStrictEntities(Adapter adapter) {
    start(adapter);
    a.jdbc("insert into Country (code, capital) values ('NZ', 'Wellington')");
    a.jdbc("insert into Flag (id, level) values (1, 1)");
    Function<Session, String> capital = session -> session.find(Country.class, "NZ").capital;

    assertFollows(
        session -> session.find(Flag.class, 1L).level,
        1,
        session -> session.find(Flag.class, 1L).level = 2,
        2);
    assertShared(capital, "Wellington");
    assertThatThrownBy(
            () ->
                a.write(
                    session -> {
                      session.find(Country.class, "NZ").capital = "Auckland";
                      session.flush();
                    }))
        .hasMessageMatching(".*read-?only.*");
    assertShared(capital, "Wellington");
  }

  @ParameterizedTest
  @EnumSource
  void collections(Adapter adapter) {
    start(adapter);
    a.write(session -> session.persist(new Author(id)));

    assertFollows(
        session -> Set.copyOf(session.find(Author.class, id).tags),
        Set.of("poet"),
        session -> session.find(Author.class, id).tags.add("critic"),
        Set.of("poet", "critic"));
  }

  @ParameterizedTest
  @EnumSource
  void aCollectionJoinedOnAnotherColumnThanTheId(Adapter adapter) {
    start(adapter);
    a.write(session -> List.of(new Author(id), new Book(id, null)).forEach(session::persist));

    assertFollows(
        session -> session.find(Author.class, id).edited.stream().map(book -> book.id).toList(),
        List.of(),
        session -> session.find(Author.class, id).edited.add(session.find(Book.class, id)),
        List.of(id));
  }

  @ParameterizedTest
  @EnumSource
  void naturalIds(Adapter adapter) {
    start(adapter);
    a.write(session -> session.persist(new Author(id)));

    assertFollows(
        App.byEmail(id + "@example.org").andThen(found -> found == null ? null : found.id),
        id,
        session -> session.find(Author.class, id).email = "new@example.org",
        null);
    assertFollows(
        App.byEmail("new@example.org").andThen(found -> found == null ? null : found.id),
        id,
        session -> session.remove(session.find(Author.class, id)),
        null);
  }

  @ParameterizedTest
  @EnumSource
  void aLazyAttributeStaysUnfetched(Adapter adapter) {
    start(adapter);
    a.jdbc("insert into Document (id, title, body) values (1, 'title', 'long text')");
    Function<Session, Object> find = session -> session.find(Enhanced.DOCUMENT, 1L);

    assertShared(find.andThen(found -> Hibernate.isPropertyInitialized(found, "body")), false);
    assertThat(
            b.sqlOf(
                () ->
                    assertThat(b.<Object>read(find.andThen(found -> ((Supplier<?>) found).get())))
                        .isEqualTo("long text")))
        .singleElement()
        .asString()
        .contains("body")
        .doesNotContain("title");
  }

  @ParameterizedTest
  @EnumSource
  void queries(Adapter adapter) {
    start(adapter);
    long item = a.newItem();
    Function<Session, List<Integer>> entities =
        session ->
            ((EntityManager) session)
                    .createQuery("from Item where id = ?1", Item.class)
                    .setParameter(1, item)
                    .setHint("org.hibernate.cacheable", true)
                    .setHint("org.hibernate.cacheRegion", "reports")
                    .getResultList()
                    .stream()
                    .map(found -> found.stock)
                    .toList();

    assertFollows(
        App.queriedStock(item), 1, session -> session.find(Item.class, item).stock = 2, 2);
    assertFollows(entities, List.of(2), session -> App.bulkSetStock(session, item, 3), List.of(3));
    assertFollows(
        entities, List.of(3), session -> session.remove(session.find(Item.class, item)), List.of());

    a.write(session -> session.persist(new Author(id)));
    assertThat(b.hit(entities)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void nativeQueries(Adapter adapter) {
    start(adapter);
    long item = a.newItem();
    Function<Session, List<Object>> row =
        session ->
            Arrays.asList(
                (Object[])
                    ((EntityManager) session)
                        .createNativeQuery(
                            "select colour, stock, cast(1.5 as numeric(3, 1)), date '2024-01-31' is null from Item where id = ?1")
                        .setParameter(1, item)
                        .setHint("org.hibernate.cacheable", true)
                        .setHint("org.hibernate.query.native.spaces", "Item")
                        .getSingleResult());

    assertFollows(
        row,
        List.of("red", 1, new BigDecimal("1.5"), false),
        session -> session.find(Item.class, item).stock = 2,
        List.of("red", 2, new BigDecimal("1.5"), false));
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYSTAMP", "KEYSTAMP_NEAR"})
  void nativeQueriesForEntitiesWithEnumsAndConverters(Adapter adapter) {
    start(adapter);
    Account account = new Account();
    account.id = id;
    a.write(session -> List.of(new Author(id), account).forEach(session::persist));

    assertShared(session -> nativeRow(session, Author.class).kind, Kind.FREE);
    assertShared(session -> nativeRow(session, Account.class).overdraft, new Money(500));
  }

  private <T> T nativeRow(EntityManager session, Class<T> entity) {
    return entity.cast(
        session
            .createNativeQuery(
                "select * from " + entity.getSimpleName() + " where id = " + id, entity)
            .setHint("org.hibernate.cacheable", true)
            .getSingleResult());
  }

  @Test
  void aPointInTimeIsOneIdAtAnyOffset() {
    start(Adapter.KEYSTAMP);
    OffsetDateTime noon = OffsetDateTime.parse("2027-01-01T12:00Z");
    OffsetDateTime east = noon.withOffsetSameInstant(ZoneOffset.ofHours(13));
    Reading reading = new Reading();
    reading.taken = noon;
    a.write(session -> session.persist(reading));

    assertFollows(
        session -> session.find(Reading.class, east).degrees,
        1,
        session -> session.find(Reading.class, noon).degrees = 2,
        2);
  }

  @ParameterizedTest
  @EnumSource
  void evictions(Adapter adapter) {
    start(adapter);
    long item = a.newItem();
    List<Runnable> evictions =
        List.of(
            () -> a.factory.getCache().evictEntityData(Item.class, item),
            () -> a.factory.getCache().evictEntityData(Item.class),
            () -> a.factory.getCache().evictAllRegions());
    for (Runnable eviction : evictions) {
      int stock = b.warm(App.stock(item));
      assertThat(a.factory.getCache().containsEntity(Item.class, item)).isTrue();
      a.jdbc("update Item set stock = stock + 1 where id = " + item);
      eviction.run();
      assertThat(b.factory.getCache().containsEntity(Item.class, item)).isFalse();
      assertThat(b.read(App.stock(item))).isEqualTo(stock + 1);
    }

    b.warm(App.queriedStock(item));
    a.jdbc("update Item set stock = 9 where id = " + item);
    a.factory.getCache().evictQueryRegions();
    assertThat(b.read(App.queriedStock(item))).isEqualTo(9);
  }

  @ParameterizedTest
  @EnumSource(names = {"STOCK", "KEYSTAMP"})
  void tenantsWithTheSameIds(Adapter adapter) {
    String stem = "jdbc:h2:mem:" + UUID.randomUUID();
    AtomicReference<String> tenant = new AtomicReference<>();
    Map<String, Object> properties = adapter.properties(redis.url());
    properties.put("hibernate.cache.region_prefix", "tenants");
    properties.put("hibernate.multi_tenant_connection_provider", new DatabasePerTenant(stem));
    properties.put(
        "hibernate.tenant_identifier_resolver",
        new CurrentTenantIdentifierResolver<String>() {
          @Override
          public String resolveCurrentTenantIdentifier() {
            return tenant.get();
          }

          @Override
          public boolean validateExistingCurrentSessions() {
            return false;
          }
        });
    try (App app = new App(stem, properties, List.of(Item.class))) {
      for (String name : List.of("one", "three")) {
        tenant.set(name);
        app.jdbc(
            "create table if not exists Item (id bigint primary key, colour varchar(9), stock int)");
        app.jdbc("insert into Item (id, stock) values (1, " + name.length() + ")");
        assertThat(app.warm(App.stock(1))).isEqualTo(name.length());
        assertThat(app.warm(App.queriedStock(1))).isEqualTo(name.length());
      }
      app.setStock(1, 9);
      assertThat(app.read(App.stock(1))).isEqualTo(9);
      tenant.set("one");
      assertThat(app.hit(App.stock(1))).isEqualTo(3);
    }
  }

  private static final class DatabasePerTenant
      extends AbstractDataSourceBasedMultiTenantConnectionProviderImpl<String> {
    private final String stem;

    DatabasePerTenant(String stem) {
      this.stem = stem;
    }

    @Override
    protected DataSource selectAnyDataSource() {
      return selectDataSource("one");
    }

    @Override
    protected DataSource selectDataSource(String tenant) {
      JdbcDataSource source = new JdbcDataSource();
      source.setURL(stem + tenant + ";DB_CLOSE_DELAY=-1");
      return source;
    }
  }

  @Test
  void anEntityAsAPlainCachesValueKeepsItsCollectionsAndProxiesAsTheyAre() {
    start(Adapter.STOCK);
    a.write(
        session -> {
          Author author = new Author(id);
          List.of(author, new Book(id, author)).forEach(session::persist);
        });
    try (KeystampCacheManager manager =
        new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), null)) {
      var cache = manager.createCache("entities", new KeystampConfiguration<String, Object>());
      try (Session session = a.open()) {
        Author author = session.find(Author.class, id);
        Hibernate.initialize(author.tags);
        assertThat(a.sqlOf(() -> cache.put("author", author))).isEmpty();
      }
      try (Session session = a.open()) {
        Book book = session.find(Book.class, id);
        assertThat(a.sqlOf(() -> cache.put("book", book))).isEmpty();
      }

      assertThat(
              a.sqlOf(
                  () -> {
                    Author author = (Author) cache.get("author");
                    assertThat(author.tags).containsExactly("poet");
                    assertThat(Hibernate.isInitialized(author.written)).isFalse();
                    assertThat(Hibernate.isInitialized(((Book) cache.get("book")).author))
                        .isFalse();
                  }))
          .isEmpty();
    }
  }
}
