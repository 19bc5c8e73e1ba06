package dev.keystamp.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** Orders of events that random faults seldom bring about. */
class RareWritesTest {

  @Test
  void aWriteThatArrivesAfterItsTimeOutDoesNotUndoALaterOne() throws InterruptedException {
    try (RedisServer redis = RedisServer.start();
        FaultProxy network = FaultProxy.start(redis);
        KeystampCacheManager direct = Managers.open(redis.url())) {
      try (KeystampCacheManager distant =
          Managers.open(network.url(), "timeout=" + Limits.TIMEOUT)) {
        KeystampCache<Integer, Row> cache = Managers.rows(distant, "rows");
        Await.until("a write", () -> catchThrowable(() -> cache.put(1, row(1))) == null);
        Thread.sleep(100); // The connection must be free, or the write would open another.
        network.stall();
        assertThatThrownBy(() -> cache.put(1, row(2))).isInstanceOf(CacheException.class);
      }
      KeystampCache<Integer, Row> cache = Managers.rows(direct, "rows");
      cache.put(1, row(3));
      Thread.sleep(100); // The caller gives up a little before Redis would.

      network.heal();
      Await.until("the delivery", () -> network.openConnections() == 0);
      assertThat(cache.get(1)).isEqualTo(row(3));
    }
  }

  private static Row row(long revision) {
    return Row.settled(1, revision);
  }

  @Test
  void aRemovalThatAFullRedisCannotJournalStillVoidsALoad() {
    try (RedisServer redis = RedisServer.start();
        KeystampCacheManager manager = Managers.open(redis.url())) {
      KeystampCache<Integer, Row> cache = manager.createCache("rows", Managers.indexed());

      cache.getOrLoadBy(
          Row.BY_EMAIL,
          "1",
          email -> {
            redis.call(admin -> admin.configSet("maxmemory", "1"));
            cache.invalidate(1);
            assertThat(cache.getOrLoad(2, key -> Row.settled(2, 1))).isNotNull();
            redis.call(admin -> admin.configSet("maxmemory", "0"));
            return Row.settled(1, 1);
          },
          Row::key);

      assertThat(cache.get(1)).isNull();
    }
  }
}
