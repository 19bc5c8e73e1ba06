package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Redis goes away, loses its data or fills up under a running application. */
class OutageTest {
  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  private final String database = App.newDatabase();

  private App start(Adapter adapter, String url) {
    return new App(database, adapter.properties(url), List.of(Item.class));
  }

  @ParameterizedTest
  @EnumSource(names = {"KEYSTAMP", "KEYSTAMP_NEAR"})
  void commitsGoThroughAndNoOldRowComesBack(Adapter adapter) {
    try (FaultProxy network = FaultProxy.start(redis.get());
        App app = start(adapter, network.url())) {
      List<Long> ids = List.of(app.newItem(), app.newItem(), app.newItem());
      ids.forEach(id -> List.of(App.stock(id), App.queriedStock(id)).forEach(app::warm));

      app.afterCommit.once(network::cut);
      app.setStock(ids.get(0), 2);
      app.setStock(ids.get(1), 2);
      app.write(session -> session.remove(session.find(Item.class, ids.get(2))));
      assertThat(ids.stream().map(id -> app.read(App.stock(id)))).containsExactly(2, 2, null);
      assertThat(ids.stream().map(id -> app.read(App.queriedStock(id))))
          .containsExactly(2, 2, null);

      network.heal();
      assertThat(ids.stream().map(id -> app.warm(App.queriedStock(id))))
          .containsExactly(2, 2, null);
      assertThat(app.warm(App.stock(ids.get(0)))).isEqualTo(2);
      assertThat(app.warm(App.stock(ids.get(1)))).isEqualTo(2);
      assertThat(app.read(App.stock(ids.get(2)))).isNull();
    }
  }

  @Test
  void bulkUpdatesDuringAnOutageReachOtherServersAfterIt() {
    try (FaultProxy network = FaultProxy.start(redis.get());
        App app = start(Adapter.KEYSTAMP, network.url());
        App other = start(Adapter.KEYSTAMP, redis.url())) {
      long id = app.newItem();
      other.warm(App.stock(id));
      network.cut();
      IntStream.rangeClosed(2, 9)
          .forEach(stock -> app.write(session -> App.bulkSetStock(session, id, stock)));
      network.heal();

      assertThat(app.warm(App.stock(id))).isEqualTo(9);
      assertThat(other.hit(App.stock(id))).isEqualTo(9);
    }
  }

  @Test
  void startsWithoutRedisAndCachesOnceItIsThere() {
    try (FaultProxy network = FaultProxy.start(redis.get());
        App earlier = start(Adapter.KEYSTAMP, redis.url())) {
      long id = earlier.newItem();
      earlier.warm(App.stock(id));
      earlier.warm(App.queriedStock(id));
      network.cut();
      try (App app = start(Adapter.KEYSTAMP, network.url())) {
        app.setStock(id, 2);
        assertThat(app.read(App.queriedStock(id))).isEqualTo(2);
        network.heal();

        assertThat(app.warm(App.stock(id))).isEqualTo(2);
        assertThat(app.warm(App.queriedStock(id))).isEqualTo(2);
      }
    }
  }

  @Test
  void redisLosesEverythingDuringALoad() {
    try (App app = start(Adapter.KEYSTAMP, redis.url())) {
      for (Function<Long, Function<Session, Integer>> read :
          List.<Function<Long, Function<Session, Integer>>>of(App::stock, App::queriedStock)) {
        long id = app.newItem();
        app.beforePut.once(
            () -> {
              app.setStock(id, 2);
              redis.get().flushAll();
            });
        assertThat(app.read(read.apply(id))).isEqualTo(1);
        assertThat(app.warm(read.apply(id))).isEqualTo(2);
      }
    }
  }

  @Test
  void aFullRedisStillForgetsOldRows() {
    try (App app = start(Adapter.KEYSTAMP, redis.url())) {
      long id = app.newItem();
      long bulk = app.newItem();
      List.of(App.stock(id), App.stock(bulk), App.queriedStock(id)).forEach(app::warm);
      redis.get().call(jedis -> jedis.configSet("maxmemory", "1"));

      app.setStock(id, 2);
      assertThat(app.read(App.stock(id))).isEqualTo(2);
      assertThat(app.read(App.queriedStock(id))).isEqualTo(2);
      app.write(session -> App.bulkSetStock(session, bulk, 3));
      assertThat(app.read(App.stock(bulk))).isEqualTo(3);

      redis.get().call(jedis -> jedis.configSet("maxmemory", "0"));
      assertThat(app.warm(App.stock(id))).isEqualTo(2);
      assertThat(app.warm(App.queriedStock(id))).isEqualTo(2);
    }
  }

  @Test
  void aRefusalAfterTheCommitIsNoError() {
    try (App app = start(Adapter.KEYSTAMP, redis.url())) {
      long id = app.newItem();
      app.warm(App.stock(id));
      app.afterCommit.once(
          () -> redis.get().call(jedis -> jedis.aclSetUser("default", "-@scripting")));
      app.setStock(id, 2);
      assertThatThrownBy(() -> app.read(App.stock(id))).hasMessageContaining("NOPERM");

      redis.get().call(jedis -> jedis.aclSetUser("default", "+@all"));
      assertThat(app.warm(App.stock(id))).isEqualTo(2);
    }
  }
}
