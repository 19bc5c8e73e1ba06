package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import reactor.core.publisher.Mono;

/** R2DBC transactions on PostgreSQL, in two applications with opposite orders of the advice. */
class ReactiveTransactionsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final AtomicLong IDS = new AtomicLong();
  private static final AtomicReference<Mono<?>> AT_COMMIT = new AtomicReference<>(Mono.empty());
  private static final Map<Bank.Outer, ConfigurableApplicationContext> APPS =
      new EnumMap<>(Bank.Outer.class);

  static class Passwords {
    private final DatabaseClient table;

    Passwords(ConnectionFactory connections) {
      table = DatabaseClient.create(connections);
    }

    @Cacheable("passwords")
    public Mono<String> find(long id) {
      return query(id);
    }

    @Cacheable(cacheNames = "passwords", sync = true)
    public Mono<String> findOnce(long id) {
      return query(id);
    }

    @Transactional
    @CacheEvict(cacheNames = "passwords", key = "#p0")
    public Mono<Void> change(long id, String password) {
      return update(id, password);
    }

    @Transactional
    @CachePut(cacheNames = "passwords", key = "#result")
    public Mono<Long> changeByResult(long id, String password) {
      return update(id, password).thenReturn(id);
    }

    @Transactional
    @CachePut(cacheNames = "passwords", key = "#p0")
    public Mono<String> replace(long id, String password) {
      return update(id, password).thenReturn(password);
    }

    public Mono<String> query(long id) {
      return table
          .sql("select password from account where id = $1")
          .bind(0, id)
          .map(row -> row.get(0, String.class))
          .one();
    }

    public Mono<Void> update(long id, String password) {
      return table
          .sql("update account set password = $1 where id = $2")
          .bind(0, password)
          .bind(1, id)
          .then();
    }
  }

  @BeforeAll
  static void start() {
    Database database = Dbms.POSTGRESQL.newDatabase();
    database.execute(
        "create table account (id bigint primary key, password text)",
        "insert into account select n, 'old' from generate_series(1, 99) n");
    ConnectionFactory connections =
        ConnectionFactories.get(
            database
                .url()
                .replace("jdbc:", "r2dbc:")
                .replace("//", "//" + Database.USER + ":" + Database.PASSWORD + "@"));
    for (Bank.Outer outer : Bank.Outer.values()) {
      AnnotationConfigApplicationContext app = Apps.unstarted(redis.url());
      app.registerBean(ConnectionFactory.class, () -> connections);
      app.registerBean(R2dbcTransactionManager.class, () -> pausing(connections));
      app.register(outer.configuration, Passwords.class);
      app.refresh();
      APPS.put(outer, app);
    }
  }

  private static R2dbcTransactionManager pausing(ConnectionFactory connections) {
    return new R2dbcTransactionManager(connections) {
      @Override
      protected Mono<Void> doCommit(
          org.springframework.transaction.reactive.TransactionSynchronizationManager manager,
          GenericReactiveTransaction status) {
        return super.doCommit(manager, status)
            .then(Mono.defer(() -> apart(AT_COMMIT.getAndSet(Mono.empty()))))
            .then();
      }
    };
  }

  @AfterAll
  static void stop() {
    APPS.values().forEach(ConfigurableApplicationContext::close);
  }

  /** With a subscriber of its own, and so outside any transaction. */
  private static <T> Mono<T> apart(Mono<T> work) {
    return Mono.fromFuture(work::toFuture);
  }

  private static Passwords service(Bank.Outer outer) {
    return APPS.get(outer).getBean(Passwords.class);
  }

  private static Passwords other(Bank.Outer outer) {
    return service(Bank.Outer.values()[1 - outer.ordinal()]);
  }

  private static <T> T inTransaction(Bank.Outer outer, boolean commit, Mono<T> work) {
    DefaultTransactionDefinition snapshot = new DefaultTransactionDefinition();
    snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    return TransactionalOperator.create(
            APPS.get(outer).getBean(R2dbcTransactionManager.class), snapshot)
        .execute(
            status -> {
              if (!commit) {
                status.setRollbackOnly();
              }
              return work;
            })
        .blockLast();
  }

  @ParameterizedTest
  @EnumSource
  void aReadJustAfterTheCommitGetsTheNewRow(Bank.Outer outer) {
    Passwords a = service(outer);
    List<LongConsumer> writers =
        List.of(
            id -> a.change(id, "new").block(),
            id -> a.changeByResult(id, "new").block(),
            id -> inTransaction(outer, true, a.change(id, "new")));
    for (LongConsumer writer : writers) {
      long id = IDS.incrementAndGet();
      other(outer).find(id).block();
      assertThat(Apps.cached(APPS.get(outer), "passwords", id)).isEqualTo("old");
      List<String> read = new CopyOnWriteArrayList<>();
      AT_COMMIT.set(other(outer).find(id).doOnNext(read::add));
      writer.accept(id);
      assertThat(read).containsExactly("new");
      assertThat(Apps.cached(APPS.get(outer), "passwords", id)).isNotEqualTo("old");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPutIsStoredUnlessAnotherOvertakesIt(Bank.Outer outer) {
    long id = IDS.incrementAndGet();
    service(outer).replace(id, "alone").block();
    assertThat(Apps.cached(APPS.get(outer), "passwords", id)).isEqualTo("alone");
    AT_COMMIT.set(other(outer).replace(id, "second"));
    service(outer).replace(id, "first").block();
    assertThat(other(outer).find(id).block()).isEqualTo("second");
  }

  @Test
  void aSnapshotStoresOnlyTheRowsThatHaveNotChanged() {
    long changed = IDS.incrementAndGet();
    long unchanged = IDS.incrementAndGet();
    Passwords b = service(Bank.Outer.CACHE);
    Mono<String> work =
        b.query(changed)
            .then(apart(other(Bank.Outer.CACHE).change(changed, "new")))
            .then(b.find(unchanged))
            .then(b.find(changed));
    assertThat(inTransaction(Bank.Outer.CACHE, true, work)).isEqualTo("old");
    assertThat(b.find(changed).block()).isEqualTo("new");
    assertThat(Apps.cached(APPS.get(Bank.Outer.CACHE), "passwords", unchanged)).isEqualTo("old");
  }

  @ParameterizedTest
  @EnumSource
  void aRollbackSharesNothing(Bank.Outer outer) {
    long loaded = IDS.incrementAndGet();
    long put = IDS.incrementAndGet();
    Passwords a = service(outer);
    Mono<String> work =
        a.replace(put, "dirty").then(a.update(loaded, "dirty")).then(a.findOnce(loaded));
    assertThat(inTransaction(outer, false, work)).isEqualTo("dirty");
    assertThat(List.of(loaded, put))
        .extracting(id -> other(outer).find(id).block())
        .containsOnly("old");
  }
}
