package dev.keystamp.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WhyTest extends Application {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @Override
  RedisDeployment deployment() {
    return redis.get();
  }

  /** Asks all at once about questions such as "users 7". */
  private Map<String, String> causesOf(Iterable<String> questions) {
    Map<String, Run> runs = new LinkedHashMap<>();
    questions.forEach(
        each -> runs.put(each, keystamp(("why --json --wait 30 " + each).split(" "))));
    Map<String, String> causes = new LinkedHashMap<>();
    runs.forEach((each, run) -> causes.put(each, String.join(",", run.exits(0).column("cause"))));
    return causes;
  }

  private void evictInRedis(String pattern) {
    redis.get().call(client -> client.del(client.keys(pattern).iterator().next()));
  }

  @Test
  void tellsTheCausesApartAndAdmitsWhatItCannotKnow() {
    Map<String, String> expected = new LinkedHashMap<>();
    KeystampCache<Long, User> users = users();
    expected.put("users 1", "cached");
    users.invalidate(2L);
    expected.put("users 2", "invalidated");
    evictInRedis("*email:eve*");
    expected.put("users 3", "evicted");
    users.put(4L, new User("4", "gone", null));
    users.removeAllBy(BY_TEAM, "gone");
    expected.put("users 4", "invalidated");
    users.put(5L, new User("5", "x", null), Duration.ofMillis(1));
    Await.until("the short life to end", () -> !users.containsKey(5L));
    expected.put("users 5", "expired");
    users.getOrLoad(6L, id -> null);
    expected.put("users 6", "no_row");
    users.put(7L, new User("7", "x", null));
    evictInRedis("*}:7");
    expected.put("users 7", "unknown");
    expected.put("users 8", "never_cached");

    KeystampCache<Object, Object> cleared = cache("cleared");
    cleared.put(1L, "v");
    cleared.clear();
    expected.put("cleared 1", "cleared");

    KeystampCache<Object, Object> busy = cache("busy");
    busy.put(-1L, "v");
    busy.invalidate(-1L);
    busy.putAll(LongStream.range(0, 20_000).boxed().collect(Collectors.toMap(i -> i, i -> "v")));
    expected.put("busy -- -1", "unknown");

    assertThat(causesOf(expected.keySet())).isEqualTo(expected);
  }

  @Test
  void knowsWhatARestartCost() {
    KeystampCache<Object, Object> prices = cache("prices");
    prices.put(1L, "v");
    redis.get().call(client -> client.save());
    redis.get().restart();
    Await.until("the next write", () -> catchThrowable(() -> prices.put(2L, "v")) == null);

    assertThat(causesOf(List.of("prices 1"))).containsValue("failover");
  }
}
