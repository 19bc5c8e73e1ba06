package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.hibernate.Model.Money;
import dev.keystamp.spi.observe.CacheObserver;
import dev.keystamp.spi.observe.ManagerObserver;
import dev.keystamp.spi.observe.Monitor;
import dev.keystamp.spi.observe.ObservedCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Temporal;
import jakarta.persistence.TemporalType;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** One server loads every hit again, and another works as usual. */
@ParameterizedClass
@EnumSource(Dbms.class)
class VerifyTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final BlockingQueue<Boolean> differed = new LinkedBlockingQueue<>();
  private static KeystampCacheManager manager;
  private static App verifying;
  private static App other;

  @Parameter Dbms dbms;

  /** The database gives none of these back as it got them. */
  @Entity(name = "Invoice")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  @SuppressWarnings({"JavaUtilDate", "deprecation"})
  static class Invoice {
    @Id long id;
    BigDecimal total = new BigDecimal("1.5");
    BigDecimal tax = new BigDecimal("0.3333");
    Instant sent = Instant.parse("2024-01-31T10:00:00.123456789Z");
    LocalDateTime paid = LocalDateTime.parse("2024-01-31T10:00:00.999999999");
    OffsetDateTime signed = OffsetDateTime.parse("2024-01-31T10:00:00+13:00");

    @Temporal(TemporalType.DATE)
    Date due = new Date(1_706_695_200_123L);

    @Column(columnDefinition = "char(5)")
    String currency = "NZD";

    @Convert(converter = Money.Cents.class)
    Money fee = new Money(1);

    @Embedded Address address = new Address();
    @ElementCollection Set<String> notes;
  }

  @Embeddable
  static class Address {
    String street;
  }

  @BeforeParameterizedClassInvocation
  static void start(Dbms dbms) {
    Properties settings = new Properties();
    settings.put("keystamp.prefix", Adapter.KEYSTAMP.name());
    settings.put("keystamp.timeout", "20s");
    settings.put("keystamp.defaults.verify", "100%");
    settings.put("keystamp.defaults.lease.time", "500ms");
    manager =
        new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), null, settings);
    Monitor.of(manager).observe(new Verdicts());
    String database = App.newDatabase(dbms);
    List<Class<?>> entities = List.of(Item.class, Invoice.class);
    other = new App(database, Adapter.KEYSTAMP.properties(redis.url()), entities);
    // A second update would alter Invoice again. If MariaDB then has another oldest table, the two
    // servers take each other's entries for another database's.
    verifying =
        new App(
            database,
            Map.of(Adapter.FACTORY, "keystamp", KeystampRegionFactory.MANAGER, manager),
            entities,
            configuration -> configuration.setProperty("hibernate.hbm2ddl.auto", "none"));
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    verifying.close();
    other.close();
    manager.close();
  }

  @BeforeEach
  void forgetVerdicts() {
    differed.clear();
  }

  private static boolean differs(Function<Session, ?> find) {
    verifying.awaitClockOf(redis.get());
    assertThat(verifying.sqlOf(() -> verifying.read(find))).hasSize(1);
    return verdict();
  }

  private static boolean verdict() {
    Await.until("a verdict", () -> !differed.isEmpty());
    return differed.remove();
  }

  @Test
  void aChangeBehindHibernatesBackIsFoundAndEvicted() {
    long id = other.newItem();
    other.warm(App.stock(id));
    assertThat(differs(App.stock(id))).isFalse();

    other.jdbc("update Item set stock = 2 where id = " + id);
    assertThat(differs(App.stock(id))).isTrue();
    Await.until("the eviction", () -> !other.factory.getCache().containsEntity(Item.class, id));
    assertThat(other.read(App.stock(id))).isEqualTo(2);
  }

  @Test
  void whatTheDatabaseRoundsIsNoDifferenceButTheLeastChangeIs() {
    for (String change :
        List.of(
            "total = total + 0.01",
            "sent = '2024-01-31 10:00:00.123459'",
            "due = '2024-02-05'",
            "fee = 2",
            "street = 'High'")) {
      Invoice invoice = new Invoice();
      invoice.id = App.newId();
      other.write(session -> session.persist(invoice));
      Function<Session, Invoice> find = session -> session.find(Invoice.class, invoice.id);
      assertThat(other.hit(find).tax).isEqualTo(invoice.tax);
      assertThat(differs(find)).isFalse();

      other.jdbc("update Invoice set " + change + " where id = " + invoice.id);
      assertThat(differs(find)).as(change).isTrue();
    }
  }

  @Test
  void aWriteBeforeOrAfterTheLoadIsNoDifference() {
    long id = other.newItem();
    other.warm(App.stock(id));
    verifying.awaitClockOf(redis.get());
    verifying.beforeSql.once(() -> other.setStock(id, 2));
    assertThat(verifying.read(App.stock(id))).isEqualTo(2);
    assertThat(verdict()).isFalse();

    other.warm(App.stock(id));
    verifying.awaitClockOf(redis.get());
    verifying.beforePut.once(() -> other.setStock(id, 3));
    assertThat(verifying.read(App.stock(id))).isEqualTo(2);
    assertThat(verdict()).isFalse();

    other.warm(App.stock(id));
    verifying.write(
        session -> {
          session.find(Item.class, id).stock = 4;
          session.flush();
          session.clear();
          assertThat(App.stock(id).apply(session)).isEqualTo(4);
        });

    assertThat(other.warm(App.stock(id))).isEqualTo(4);
    assertThat(differed).doesNotContain(true);
  }

  private static final class Verdicts implements ManagerObserver, CacheObserver {
    @Override
    public void opened(ObservedCache cache) {
      cache.observe(this);
    }

    @Override
    public void closed(ObservedCache cache) {}

    @Override
    public void verified(boolean different) {
      differed.add(different);
    }
  }
}
