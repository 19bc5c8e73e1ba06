package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.commons.support.ReflectionSupport.invokeMethod;

import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.Version;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.CacheMode;
import org.hibernate.Session;
import org.hibernate.StatelessSession;
import org.hibernate.annotations.BatchSize;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.CacheLayout;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.hibernate.annotations.QueryCacheLayout;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** What a whole request waits for does not grow with its rows. */
@ParameterizedClass
@ValueSource(ints = {100, 1000})
class RoundTripsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final int BATCH = 50;

  private static FaultProxy network;
  private static App app;

  @Parameter int rows;

  @Entity(name = "Basket")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Basket {
    @Id long id;

    @OneToMany(mappedBy = "basket")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<Line> lines = new HashSet<>();
  }

  @Entity(name = "Line")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Line {
    @Id long id;

    @ManyToOne(fetch = FetchType.LAZY)
    Basket basket;

    @ManyToOne Product product;
  }

  /** Has all that makes Hibernate call the cache more often. */
  @Entity(name = "Product")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  @NaturalIdCache
  @BatchSize(size = BATCH)
  @QueryCacheLayout(layout = CacheLayout.SHALLOW)
  static class Product {
    @Id long id;
    @NaturalId String code;
    @Version int version;
    int price = 1;

    @ElementCollection
    @BatchSize(size = BATCH)
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<String> labels = new HashSet<>();

    public int price() {
      return price;
    }
  }

  @BeforeAll
  static void start() {
    network = FaultProxy.start(redis.get());
    Map<String, Object> properties = Adapter.KEYSTAMP.properties(network.url());
    properties.put("hibernate.jdbc.batch_size", 100);
    app =
        new App(
            App.newDatabase(),
            properties,
            List.of(Item.class, Basket.class, Line.class, Product.class));
  }

  @AfterAll
  static void stop() {
    app.close();
    network.close();
  }

  @BeforeEach
  void startCold() {
    String range = " from system_range(1, " + rows + ")";
    Stream.of("Item", "Line", "Basket", "Product_labels", "Product")
        .forEach(table -> app.jdbc("delete from " + table));
    app.jdbc("insert into Item (id, stock) select x, 1" + range);
    app.jdbc("insert into Product (id, code, version, price) select x, x, 0, 1" + range);
    app.jdbc("insert into Product_labels (Product_id, labels) select x, 'new'" + range);
    app.jdbc("insert into Basket (id) values (1)");
    app.jdbc("insert into Line (id, basket_id, product_id) select x, 1, x" + range);
    app.factory.getCache().evictAllRegions();
    app.awaitClockOf(redis.get());
  }

  private List<Long> ids() {
    return LongStream.rangeClosed(1, rows).boxed().toList();
  }

  private static int tripsOf(Consumer<Session> request) {
    return network.roundTrips(() -> app.write(request));
  }

  /** Counts the trips of a request once it needs no SQL. */
  private static int warmTripsOf(Consumer<Session> request) {
    Await.until("a request without SQL", () -> app.sqlOf(() -> app.write(request)).isEmpty());
    return network.roundTrips(() -> assertThat(app.sqlOf(() -> app.write(request))).isEmpty());
  }

  private <T> List<T> all(EntityManager session, Class<T> entity, boolean cacheable) {
    List<T> found =
        session
            .createQuery("from " + entity.getSimpleName(), entity)
            .setHint("org.hibernate.cacheable", cacheable)
            .getResultList();
    assertThat(found).hasSize(rows);
    return found;
  }

  @Test
  void aQueryStoresItsRowsWithoutWaiting() {
    assertThat(tripsOf(session -> all(session, Item.class, false))).isZero();
    assertThat(app.hit(App.stock(rows))).isOne();
    assertThat(tripsOf(session -> all(session, Item.class, false))).isZero();
  }

  @Test
  void aQueryChecksVersionsOnce() {
    assertThat(tripsOf(session -> all(session, Product.class, false))).isLessThanOrEqualTo(2);
    Product last = app.hit(session -> session.bySimpleNaturalId(Product.class).load("" + rows));
    assertThat(last.id).isEqualTo(rows);
    assertThat(tripsOf(session -> all(session, Product.class, false))).isOne();
  }

  @Test
  void aCachedQuery() {
    assertThat(tripsOf(session -> all(session, Item.class, true))).isOne();
    assertThat(tripsOf(session -> all(session, Item.class, true))).isLessThanOrEqualTo(2);
    assertThat(warmTripsOf(session -> all(session, Item.class, true))).isOne();
  }

  @Test
  void aCachedQueryThatHoldsOnlyIds() {
    assertThat(tripsOf(session -> all(session, Product.class, true))).isLessThanOrEqualTo(2);
    assertThat(warmTripsOf(session -> all(session, Product.class, true))).isEqualTo(2);
  }

  @Test
  void aCachedCollectionOfEntitiesThatEachReferToAnother() {
    Consumer<Session> request =
        session ->
            assertThat(session.find(Basket.class, 1L).lines)
                .hasSize(rows)
                .allMatch(line -> line.product.id == line.id);

    // The basket, the collection, its lines and their products.
    assertThat(warmTripsOf(request)).isEqualTo(4);

    app.factory.getCache().evictEntityData(Line.class);
    assertThat(app.sqlOf(() -> app.write(request))).hasSize(1);
  }

  @Test
  void updates() {
    assertThat(tripsOf(session -> all(session, Item.class, false).forEach(item -> item.stock++)))
        .isEqualTo(2);
    assertThat(app.hit(App.stock(rows))).isEqualTo(2);
    assertThat(tripsOf(session -> all(session, Product.class, false).forEach(each -> each.price++)))
        .isLessThanOrEqualTo(4);
  }

  @Test
  void inserts() {
    assertThat(tripsOf(session -> ids().forEach(id -> session.persist(new Item(rows + id, 7)))))
        .isEqualTo(2);
    assertThat(app.hit(App.stock(2L * rows))).isEqualTo(7);
  }

  @Test
  void deletes() {
    app.jdbc("delete from Line");
    assertThat(tripsOf(session -> all(session, Product.class, false).forEach(session::remove)))
        .isLessThanOrEqualTo(5);
    assertThat(app.<Product>read(session -> session.find(Product.class, 1L))).isNull();
  }

  @Test
  void aStatelessSessionsUpdates() {
    Runnable request =
        () ->
            app.factory.inStatelessTransaction(
                session -> ids().forEach(id -> session.update(new Item(id, 2))));

    assertThat(network.roundTrips(request)).isEqualTo(2);
  }

  @Test
  void manyIdsAtOnce() {
    Consumer<Session> request =
        session ->
            assertThat(session.byMultipleIds(Item.class).with(CacheMode.NORMAL).multiLoad(ids()))
                .extracting(item -> item.id)
                .isEqualTo(ids());

    assertThat(tripsOf(request)).isOne();
    assertThat(warmTripsOf(request)).isOne();
  }

  @Test
  void findMultipleAndGetMultipleWhereHibernateHasThem() {
    Map<String, Method> methods = new HashMap<>();
    Stream.of(Session.class, StatelessSession.class)
        .flatMap(type -> Stream.of(type.getMethods()))
        .filter(method -> method.getName().endsWith("Multiple"))
        .filter(method -> method.getParameterTypes()[0] == Class.class)
        .filter(method -> method.isVarArgs() || method.getParameterCount() == 2)
        .forEach(method -> methods.put(method.getName(), method));
    Method find = methods.get("findMultiple");
    assumeTrue(find != null, "Hibernate 7 and later");
    Object[] options = (Object[]) Array.newInstance(find.getParameterTypes()[2].componentType(), 1);
    options[0] = CacheMode.NORMAL;
    Consumer<Session> request =
        session ->
            assertThat((List<?>) invokeMethod(find, session, Item.class, ids(), options))
                .hasSize(rows)
                .doesNotContainNull();
    assertThat(tripsOf(request)).isOne();
    assertThat(warmTripsOf(request)).isOne();

    Runnable stateless =
        () ->
            app.factory.inStatelessSession(
                session -> invokeMethod(methods.get("getMultiple"), session, Item.class, ids()));
    assertThat(network.roundTrips(() -> assertThat(app.sqlOf(stateless)).isEmpty())).isOne();
  }

  @Test
  void batchesOfProxies() {
    Consumer<Session> request =
        session ->
            assertThat(ids().stream().map(id -> session.getReference(Product.class, id)).toList())
                .allMatch(product -> product.price() == 1);

    assertThat(tripsOf(request)).isLessThanOrEqualTo(rows / BATCH);
    assertThat(warmTripsOf(request)).isEqualTo(rows / BATCH);
  }

  @Test
  void batchesOfCollections() {
    Consumer<Session> request =
        session ->
            assertThat(session.byMultipleIds(Product.class).with(CacheMode.NORMAL).multiLoad(ids()))
                .allMatch(product -> product.labels.contains("new"));

    assertThat(tripsOf(request)).isLessThanOrEqualTo(1 + rows / BATCH);
    assertThat(warmTripsOf(request)).isEqualTo(1 + rows / BATCH);
  }

  @Test
  void whatWasReadAheadEndsWithItsCall() {
    app.warm(session -> session.find(Basket.class, 1L).lines.size());
    try (Session session = app.open()) {
      session.find(Basket.class, 1L).lines.size();
      session.clear();
      app.write(other -> other.find(Product.class, 2L).price = 5);

      assertThat(session.find(Product.class, 2L).price).isEqualTo(5);
    }
  }

  @Test
  void aCachedFindIsOneMgetAndASessionCostsNothing() {
    app.warm(App.stock(1));
    assertThat(tripsOf(session -> {})).isZero();
    assertThat(warmTripsOf(App.stock(1)::apply)).isOne();

    try (Jedis jedis = redis.get().client()) {
      jedis.configResetStat();
      IntStream.range(0, 50).forEach(i -> app.write(App.stock(1)::apply));
      String counts = jedis.info("commandstats");
      // The sweep after a clear sends a few scripts of its own, each with one MGET.
      assertThat(calls(counts, "evalsha")).isLessThan(50);
      assertThat(calls(counts, "mget")).isBetween(50, 99);
    }
  }

  private static int calls(String counts, String command) {
    Matcher found = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)").matcher(counts);
    return found.find() ? Integer.parseInt(found.group(1)) : 0;
  }
}
