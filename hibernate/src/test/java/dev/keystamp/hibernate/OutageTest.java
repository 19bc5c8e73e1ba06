package dev.keystamp.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.hibernate.Model.Item;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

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

  /** States in which Redis answers reads and refuses writes. */
  enum Refusal {
    NOREPLICAS,
    MISCONF
  }

  /** Returns what ends it. */
  private Consumer<Jedis> begin(Refusal refusal) throws IOException {
    try (Jedis jedis = redis.get().client()) {
      if (refusal == Refusal.NOREPLICAS) {
        jedis.configSet("min-replicas-to-write", "1");
        return later -> later.configSet("min-replicas-to-write", "0");
      }
      Map<String, String> config = jedis.configGet("dir", "dbfilename");
      Files.createDirectory(Path.of(config.get("dir"), config.get("dbfilename")));
      jedis.configSet("save", "3600 1");
      jedis.bgsave();
      Await.until("a failed save", () -> jedis.info().contains("bgsave_status:err"));
      return later -> later.configSet("save", "");
    }
  }

  @ParameterizedTest
  @CsvSource({"NOREPLICAS, KEYSTAMP", "MISCONF, KEYSTAMP_NEAR"})
  void startsAndWorksWhileRedisRefusesWrites(Refusal refusal, Adapter adapter) throws IOException {
    try (App earlier = start(adapter, redis.url());
        Jedis jedis = redis.get().client()) {
      long id = earlier.newItem();
      List<Function<Session, Integer>> reads = List.of(App.stock(id), App.queriedStock(id));
      reads.forEach(earlier::warm);
      Consumer<Jedis> end = begin(refusal);
      assertThatThrownBy(() -> jedis.set("k", "v")).hasMessageContaining(refusal.name());

      try (App app = start(adapter, redis.url())) {
        assertThat(reads.stream().map(app::read)).containsOnly(1);
        assertThat(app.read(App.stock(app.newItem()))).isOne();
        app.setStock(id, 2);
        assertThat(reads.stream().map(app::read)).containsOnly(2);
        app.write(session -> App.bulkSetStock(session, id, 3));
        assertThat(reads.stream().map(app::read)).containsOnly(3);

        end.accept(jedis);
        assertThat(reads.stream().map(app::warm)).containsOnly(3);
        assertThat(reads.stream().map(earlier::warm)).containsOnly(3);
      }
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
      assertThat(app.read(App.stock(id))).isEqualTo(2);

      redis.get().call(jedis -> jedis.aclSetUser("default", "+@all"));
      assertThat(app.warm(App.stock(id))).isEqualTo(2);
    }
  }
}
