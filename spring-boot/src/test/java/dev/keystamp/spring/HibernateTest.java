package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.Hibernate;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

class HibernateTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final List<String> SQL = new CopyOnWriteArrayList<>();

  public static class Recorder implements StatementInspector {
    @Override
    public String inspect(String sql) {
      SQL.add(sql);
      return sql;
    }
  }

  @Entity(name = "Book")
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE, region = "books")
  static class Book {
    @Id long id = 71;
    @ElementCollection List<String> tags = new ArrayList<>(List.of("maths"));
  }

  @EnableAutoConfiguration
  @Import({Apps.Caching.class, Shop.class, Entities.class})
  static class Application {}

  static class Entities {
    @Bean
    PersistenceManagedTypes entities() {
      return PersistenceManagedTypes.of(Book.class.getName());
    }
  }

  /** The stock adapter and the region factory would each fall back on this, without the starter. */
  private static final String DEFAULT_URL = "keystamp.url";

  /** Hibernate copies the system properties once, and would keep those that a test has set. */
  @BeforeAll
  static void loadHibernatesDefaults() {
    org.hibernate.cfg.Environment.getProperties();
  }

  @ParameterizedTest
  @ValueSource(strings = {"keystamp", "jcache"})
  void hibernateUsesTheApplicationsManager(String regions) {
    redis.get().flushAll();
    System.setProperty(DEFAULT_URL, redis.url());
    try (var app =
        Apps.boot(
            Application.class,
            Apps.NO_R2DBC,
            "keystamp.prefix=shared",
            Apps.PATIENT,
            "keystamp.cache.books.ttl=5m",
            "spring.jpa.properties.hibernate.cache.region.factory_class=" + regions,
            "spring.jpa.properties.hibernate.javax.cache.missing_cache_strategy=create",
            "spring.jpa.properties.hibernate.session_factory.statement_inspector="
                + Recorder.class.getName())) {
      EntityManagerFactory factory = storeBook(app);
      SQL.clear();
      assertThat(find(factory)).isNotNull();
      assertThat(SQL).isEmpty();
      List<Long> lives =
          redis
              .get()
              .call(client -> client.keys("shared*books*").stream().map(client::ttl).toList());
      assertThat(lives).anyMatch(seconds -> seconds > 200 && seconds <= 300);

      entitiesWithCollectionsAreCacheable(app.getBean(Shop.class), factory);

      factory.close();
      assertThat(app.getBean(KeystampCacheManager.class).isClosed()).isFalse();
    } finally {
      System.clearProperty(DEFAULT_URL);
    }
  }

  @Test
  void aUriOfHibernatesOwnGivesItAPrivateManager() {
    redis.get().flushAll();
    try (var app =
        Apps.boot(
            Application.class,
            Apps.NO_R2DBC,
            "keystamp.url=" + redis.url(),
            "keystamp.prefix=spring",
            "spring.jpa.properties.hibernate.cache.region.factory_class=keystamp",
            "spring.jpa.properties.hibernate.cache.keystamp.uri=" + redis.url(),
            "spring.jpa.properties.hibernate.keystamp.prefix=own",
            "spring.jpa.properties.hibernate." + Apps.PATIENT)) {
      app.getBean(EntityManagerFactory.class).getCache().evictAll();

      Set<String> keys = redis.get().call(client -> client.keys("*books*"));
      assertThat(keys).isNotEmpty().allMatch(key -> key.startsWith("own:"));
    }
  }

  /** As JHipster sets its cache up. */
  @Test
  void aRegionKeepsTheLifeOfTheJCacheThatWasCreatedForIt() {
    redis.get().flushAll();
    Object customizer =
        TakeOverTest.customizer(
            "JCacheManagerCustomizer",
            (javax.cache.CacheManager manager) ->
                manager.createCache("books", TakeOverTest.ehcache(Duration.ofMinutes(3))));
    try (var app =
        Apps.boot(
            new SpringApplicationBuilder(Application.class)
                .initializers(
                    context -> context.getBeanFactory().registerSingleton("own", customizer)),
            Apps.NO_R2DBC,
            Apps.PATIENT,
            "keystamp.url=" + redis.url())) {
      storeBook(app);
      assertThat(Apps.ttl(redis.get(), "books", "71")).isBetween(100L, 180L);
    }
  }

  /** What {@code @DataJpaTest} imports, in either line of Boot. */
  @org.springframework.boot.test.autoconfigure.orm.jpa.AutoConfigureDataJpa
  @org.springframework.boot.data.jpa.test.autoconfigure.AutoConfigureDataJpa
  @AutoConfigurationPackage(basePackages = "none")
  @Import(Entities.class)
  static class Slice {}

  @ParameterizedTest
  @ValueSource(strings = {"", "jcache"})
  void aTestSliceUsesTheApplicationsSettings(String regions) {
    redis.get().flushAll();
    System.setProperty(DEFAULT_URL, redis.url());
    try (var app =
        Apps.boot(
            Slice.class,
            Apps.PATIENT,
            "spring.cache.type=none",
            "keystamp.prefix=slice",
            "spring.jpa.properties.hibernate.javax.cache.missing_cache_strategy=create",
            regions.isEmpty()
                ? "unused"
                : "spring.jpa.properties.hibernate.cache.region.factory_class=" + regions)) {
      storeBook(app);
      Set<String> keys = redis.get().call(client -> client.keys("*books*"));
      assertThat(keys).isNotEmpty().allMatch(key -> key.startsWith("slice:"));
    } finally {
      System.clearProperty(DEFAULT_URL);
    }
  }

  private static EntityManagerFactory storeBook(ApplicationContext app) {
    EntityManagerFactory factory = app.getBean(EntityManagerFactory.class);
    try (EntityManager session = factory.createEntityManager()) {
      session.getTransaction().begin();
      session.persist(new Book());
      session.getTransaction().commit();
    }
    find(factory);
    return factory;
  }

  private static Book find(EntityManagerFactory factory) {
    try (EntityManager session = factory.createEntityManager()) {
      return session.find(Book.class, 71L);
    }
  }

  private static void entitiesWithCollectionsAreCacheable(Shop shop, EntityManagerFactory factory) {
    try (EntityManager session = factory.createEntityManager()) {
      Book book = shop.find("unloaded", () -> session.find(Book.class, 71L));
      assertThat(SQL).isEmpty();
      Hibernate.initialize(book.tags);
      shop.find("loaded", () -> book);
    }
    SQL.clear();
    assertThat(Hibernate.isInitialized(shop.<Book>find("unloaded", () -> null).tags)).isFalse();
    assertThat(shop.<Book>find("loaded", () -> null).tags).containsExactly("maths");
    assertThat(SQL).isEmpty();
  }
}
