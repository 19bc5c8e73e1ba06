package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.hibernate.FollowedModel.Clerk;
import dev.keystamp.hibernate.FollowedModel.ColdSlot;
import dev.keystamp.hibernate.FollowedModel.Payment;
import dev.keystamp.hibernate.FollowedModel.Place;
import dev.keystamp.hibernate.FollowedModel.Shop;
import dev.keystamp.hibernate.FollowedModel.Slot;
import dev.keystamp.spi.follow.FeedStatus;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.inspect.Finding;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.DatabaseServer;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import javax.cache.CacheManager;
import org.hibernate.Session;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Changes that Hibernate is not told of, with no setting but the database's address. */
class FollowingTest {
  private static final UUID CARD = UUID.fromString("123e4567-e89b-12d3-a456-426614174001");
  private static final UUID CASH = UUID.fromString("123e4567-e89b-12d3-a456-426614174002");

  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  /** A read, with its answers before and after the changes. Equal answers mean a hit. */
  private record Read(String what, Object before, Object after, Function<Session, Object> work) {}

  private static final List<Read> READS =
      List.of(
          new Read("a secondary table", "old", "new", s -> s.find(Shop.class, 1L).note),
          new Read("another shop", "other", "other", s -> s.find(Shop.class, 3L).note),
          new Read("a quoted table", 30, 50, s -> s.find(Clerk.class, 1L).age),
          new Read("a subclass", 4, 5, s -> degrees(s, new Place(1, 2))),
          new Read("the mirrored id", 6, 6, s -> degrees(s, new Place(2, 1))),
          new Read("elements", Set.of(7), Set.of(8), s -> sizes(s, new Place(1, 2))),
          new Read("other elements", Set.of(9), Set.of(9), s -> sizes(s, new Place(2, 1))),
          new Read("a table for each class", 100, 101, s -> s.find(Payment.class, CARD).cents),
          new Read("another class", 200, 200, s -> s.find(Payment.class, CASH).cents),
          new Read(
              "the former owner", List.of(1L), List.of(), s -> ids(s.find(Shop.class, 1L).clerks)),
          new Read(
              "the new owner", List.of(), List.of(1L), s -> ids(s.find(Shop.class, 2L).clerks)),
          new Read(
              "an order",
              List.of(1L, 2L),
              List.of(2L, 1L),
              s -> ids(s.find(Shop.class, 1L).roster)),
          new Read("a natural id", 2L, 4L, s -> s.bySimpleNaturalId(Shop.class).load(12).id),
          new Read(
              "a converted natural id", 1L, 3L, s -> s.bySimpleNaturalId(Clerk.class).load(1).id),
          new Read(
              "a query",
              305,
              306,
              s ->
                  App.single(
                      s, "select cast(sum(cents) as Integer) from Payment where cents > ?1", 0)),
          new Read(
              "a query of a quoted table",
              30,
              50,
              s -> App.single(s, "select age from Clerk where id = ?1", 1L)),
          new Read(
              "a query of another table",
              2,
              2,
              s ->
                  App.single(s, "select cast(count(*) as Integer) from Cash where cents > ?1", 0)));

  @ParameterizedTest
  @EnumSource
  void eachKindOfEntryFollowsItsRows(Dbms dbms) {
    try (DatabaseServer server = dbms.startWithLog()) {
      Database database = server.newDatabase();
      String clerk = dbms == Dbms.POSTGRESQL ? "\"The Clerk\"" : "`The Clerk`";
      Properties settings = new Properties();
      settings.setProperty("keystamp.url", redis.url());
      settings.setProperty("keystamp.follow.url", App.urlOf(database));
      new App(
              App.urlOf(database),
              Map.of(
                  "hibernate.cache.use_second_level_cache",
                  "false",
                  "hibernate.cache.use_query_cache",
                  "false"),
              FollowedModel.ALL)
          .close();
      database.execute(
          "insert into Shop (id, code) values (1, 11), (2, 12), (3, 13)",
          "insert into ShopNote (id, note) values (1, 'old'), (3, 'other')",
          "insert into "
              + clerk
              + " (id, age, badge, shop_id) values (1, 30, 101, 1), (2, 40, 102, 3)",
          "insert into Roster (Shop_id, roster_id) values (1, 1), (1, 2)",
          "insert into Slot (shelf, aisle) values (1, 2), (2, 1)",
          "insert into ColdSlot (shelf, aisle, degrees) values (1, 2, 4), (2, 1, 6)",
          "insert into Slot_sizes (Slot_shelf, Slot_aisle, sizes) values (1, 2, 7), (2, 1, 9)",
          "insert into Card (id, cents) values ('%s', 100)".formatted(CARD),
          "insert into Cash (id, cents) values ('%s', 200), ('%s', 5)"
              .formatted(CASH, UUID.randomUUID()));
      try (KeystampCacheManager manager =
              new KeystampCachingProvider().getCacheManager(null, null, settings);
          App app =
              new App(
                  App.urlOf(database),
                  Map.of(
                      "hibernate.cache.region.factory_class",
                      "keystamp",
                      "hibernate.hbm2ddl.auto",
                      "none",
                      KeystampRegionFactory.MANAGER,
                      manager),
                  FollowedModel.ALL)) {
        warm(app, manager);

        database.execute(
            "update ShopNote set note = 'new' where id = 1",
            "update " + clerk + " set age = 50, badge = 109, shop_id = 2 where id = 1",
            "insert into " + clerk + " (id, age, badge) values (3, 60, 101)",
            "update ColdSlot set degrees = 5 where shelf = 1",
            "update Slot_sizes set sizes = 8 where sizes = 7",
            "update Card set cents = 101",
            "update Shop set code = 22 where id = 2",
            "insert into Shop (id, code) values (4, 12)");
        catchUp(manager);

        assertThat(READS)
            .allSatisfy(
                read ->
                    assertThat(
                            read.before().equals(read.after())
                                ? app.hit(read.work())
                                : app.read(read.work()))
                        .as(read.what())
                        .isEqualTo(read.after()));
        List<Finding> findings = Following.of(manager).status().orElseThrow().findings();
        assertThat(findings).allMatch(each -> each.level() == Finding.Level.WARN);
        assertThat(findings.toString().contains("REPLICA IDENTITY FULL"))
            .isEqualTo(dbms == Dbms.POSTGRESQL);
      }
    }
  }

  /** A new form of key or a new table in a query clears, so this ends with a round of only hits. */
  private static void warm(App app, CacheManager manager) {
    Runnable round =
        () ->
            READS.forEach(
                read -> assertThat(app.read(read.work())).as(read.what()).isEqualTo(read.before()));
    Await.until(
        "a round without SQL",
        () -> {
          catchUp(manager);
          return app.sqlOf(round).isEmpty();
        });
  }

  private static void catchUp(CacheManager manager) {
    long now = System.nanoTime();
    Await.until(
        "a new proof",
        () -> {
          long waited = System.nanoTime() - now;
          FeedStatus status = Following.of(manager).status().orElseThrow();
          assertThat(status.findings()).noneMatch(each -> each.level() == Finding.Level.FAIL);
          return status.up() && status.lag().toNanos() < waited - 1_000_000;
        });
  }

  private static int degrees(Session session, Place place) {
    return ((ColdSlot) session.find(Slot.class, place)).degrees;
  }

  private static Set<Integer> sizes(Session session, Place place) {
    return Set.copyOf(session.find(Slot.class, place).sizes);
  }

  private static List<Long> ids(Set<Clerk> clerks) {
    return clerks.stream().map(each -> each.id).toList();
  }
}
