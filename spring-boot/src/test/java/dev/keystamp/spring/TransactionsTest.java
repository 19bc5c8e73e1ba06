package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.spring.internal.tx.TransactionStarts;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final DataSourceTransactionManager DATABASE =
      new DataSourceTransactionManager(
          new DriverManagerDataSource("jdbc:h2:mem:tx;DB_CLOSE_DELAY=-1"));

  private static ConfigurableApplicationContext here;
  private static ConfigurableApplicationContext there;
  private static Shop shop;

  @BeforeAll
  static void start() {
    TransactionStarts.watch(DATABASE);
    here = Apps.plain(redis.url(), Shop.class);
    there = Apps.plain(redis.url(), Shop.class);
    shop = here.getBean(Shop.class);
  }

  @AfterAll
  static void stop() {
    here.close();
    there.close();
  }

  @BeforeEach
  void fill() {
    shop.deleteAll();
    shop.save(1L, "old");
    shop.save(2L, "old");
  }

  /** What another client sees, on a thread without a transaction. */
  private static Object cached(Object key) {
    return Apps.cached(there, "items", key);
  }

  private static void elsewhere(Consumer<Shop> call) {
    Apps.elsewhere(() -> call.accept(there.getBean(Shop.class)));
  }

  private static void transaction(Consumer<TransactionStatus> body) {
    transaction(TransactionDefinition.PROPAGATION_REQUIRED, body);
  }

  private static void transaction(int propagation, Consumer<TransactionStatus> body) {
    TransactionTemplate template = new TransactionTemplate(DATABASE);
    template.setPropagationBehavior(propagation);
    template.executeWithoutResult(body);
  }

  @Test
  void changesWaitForTheCommitButTheTransactionSeesThem() {
    transaction(
        status -> {
          shop.delete(1L);
          shop.save(2L, "new");
          assertThat(shop.find(1L, () -> "own")).isEqualTo("own");
          assertThat(shop.find(2L, () -> "ran")).isEqualTo("new");
          assertThat(Apps.await(shop.findLaterOnce(2L, () -> null))).isEqualTo("new");
          assertThat(List.of(cached(1L), cached(2L))).containsOnly("old");
        });
    assertThat(cached(1L)).isNull();
    assertThat(cached(2L)).isEqualTo("new");
    assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
  }

  @Test
  void putIfAbsentSeesTheTransactionsOwnChanges() {
    Cache items = here.getBean(CacheManager.class).getCache("items");
    transaction(
        status -> {
          shop.delete(1L);
          shop.save(2L, "new");
          assertThat(items.putIfAbsent(1L, "own")).isNull();
          assertThat(items.putIfAbsent(2L, "refused").get()).isEqualTo("new");
          assertThat(List.of(cached(1L), cached(2L))).containsOnly("old");
        });
    assertThat(List.of(cached(1L), cached(2L))).containsExactly("own", "new");
  }

  @Test
  void aClearWaitsForTheCommit() {
    transaction(
        status -> {
          shop.save(3L, "before");
          shop.deleteAll();
          shop.save(2L, "after");
          assertThat(shop.find(1L, () -> "own")).isEqualTo("own");
          assertThat(cached(1L)).isEqualTo("old");
        });
    assertThat(List.of(1L, 2L, 3L)).extracting(id -> cached(id)).containsOnlyNulls();
  }

  @Test
  void aRollbackLeavesNoTrace() {
    transaction(
        status -> {
          shop.delete(1L);
          shop.save(2L, "dirty");
          shop.find(3L, () -> "dirty");
          assertThat(cached(3L)).isNull();
          here.getBean(CacheManager.class).getCache("items").get(4L, () -> "dirty");
          here.getBean(CacheManager.class).getCache("items").putIfAbsent(5L, "dirty");
          status.setRollbackOnly();
        });
    assertThat(List.of(1L, 2L, 3L, 4L, 5L))
        .extracting(id -> cached(id))
        .containsExactly("old", "old", null, null, null);
  }

  @Test
  void aLoadRunsOnceAndIsStoredAsItWasReturned() {
    transaction(
        status -> {
          shop.find(3L, () -> new ArrayList<>(List.of("row"))).add("changed by the caller");
          assertThat(shop.find(3L, () -> List.of("ran"))).containsExactly("row");
        });
    assertThat(cached(3L)).isEqualTo(List.of("row"));
  }

  @Test
  void aWaitingLoadIsVoidedByAnothersEviction() {
    transaction(
        status -> {
          shop.find(3L, () -> "old");
          shop.find(4L, () -> "old");
          elsewhere(other -> List.of(3L, 4L).forEach(other::delete));
        });
    assertThat(List.of(3L, 4L)).extracting(id -> cached(id)).containsOnlyNulls();
  }

  @Test
  void aReadOnlyTransactionStoresItsLoadsAtOnce() {
    TransactionTemplate template = new TransactionTemplate(DATABASE);
    template.setReadOnly(true);
    template.executeWithoutResult(
        status -> {
          shop.find(3L, () -> "row");
          assertThat(cached(3L)).isEqualTo("row");
        });
  }

  @Test
  void anEarlyEvictionIsRepeatedAfterTheCommit() {
    for (Runnable eviction : List.<Runnable>of(() -> shop.deleteFirst(1L), shop::deleteAllFirst)) {
      shop.save(1L, "old");
      transaction(
          status -> {
            eviction.run();
            assertThat(cached(1L)).isNull();
            elsewhere(other -> other.find(1L, () -> "old"));
          });
      assertThat(cached(1L)).isNull();
    }
  }

  @Test
  void anInnerTransactionHasChangesOfItsOwn() {
    transaction(
        outer -> {
          shop.save(1L, "outer");
          transaction(
              TransactionDefinition.PROPAGATION_REQUIRES_NEW,
              inner -> {
                assertThat(shop.find(1L, () -> "ran")).isEqualTo("old");
                shop.save(2L, "inner");
              });
          assertThat(shop.find(1L, () -> "ran")).isEqualTo("outer");
          outer.setRollbackOnly();
        });
    assertThat(List.of(cached(1L), cached(2L))).containsExactly("old", "inner");
  }

  @Test
  void whatASavepointUndidIsNotStored() {
    transaction(
        outer ->
            transaction(
                TransactionDefinition.PROPAGATION_NESTED,
                inner -> {
                  shop.save(1L, "undone");
                  shop.find(3L, () -> "undone");
                  inner.setRollbackOnly();
                }));
    assertThat(List.of(1L, 3L)).extracting(id -> cached(id)).containsOnlyNulls();
  }

  private static void afterCommit(Runnable callback) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            callback.run();
          }
        });
  }

  @Test
  void otherCallbacksSeeTheChangesAndCanMakeMore() {
    transaction(
        status -> {
          afterCommit(
              () -> {
                assertThat(cached(1L)).isNull();
                shop.save(1L, "from the callback");
              });
          shop.delete(1L);
        });
    transaction(status -> afterCommit(() -> shop.delete(2L)));
    assertThat(cached(1L)).isEqualTo("from the callback");
    assertThat(cached(2L)).isNull();
  }

  @Test
  void anOutageNeitherFailsTheCommitNorLosesTheEviction() {
    try (FaultProxy network = FaultProxy.start(redis.get());
        var cutOff = Apps.plain(network.url(), Shop.class)) {
      Shop remote = cutOff.getBean(Shop.class);
      transaction(
          status -> {
            assertThat(remote.find(1L, () -> "ran")).isEqualTo("old");
            remote.delete(1L);
            network.cut();
          });
      assertThat(remote.find(1L, () -> "new")).isEqualTo("new");
      network.heal();
      Await.until("the eviction", () -> cached(1L) == null);
    }
  }
}
