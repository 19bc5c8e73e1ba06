package dev.keystamp.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampCacheManager;
import dev.keystamp.testkit.RedisServer;
import org.junit.jupiter.api.Test;

/** Removals and loads go on while Redis refuses to grow. */
class FullRedisTest {

  @Test
  void aRemovalThatCannotBeJournalledStillVoidsALoad() {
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
