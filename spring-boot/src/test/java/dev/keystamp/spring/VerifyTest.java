package dev.keystamp.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class VerifyTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @Test
  void aForgottenEvictionIsFoundAndItsLoaderNamed() throws Exception {
    try (var app =
            Apps.unstarted(
                redis.url(), "keystamp.defaults.verify=100%", "keystamp.defaults.lease.time=1s");
        Logs logs = new Logs()) {
      app.register(Apps.Caching.class, Shop.class);
      app.refresh();
      Shop shop = app.getBean(Shop.class);
      shop.find(1L, () -> "first secret");
      shop.find(1L, () -> "first secret");
      shop.delete(1L);
      shop.find(1L, () -> "second secret");
      shop.findOnce(2L, () -> "first secret");
      shop.result(3L, () -> "first secret");
      assertThat(logs.lines).isEmpty();

      // The row changes, and nothing evicts it.
      shop.find(1L, () -> "third secret");
      Await.until("the difference to be logged", () -> !logs.lines.isEmpty());
      assertThat(logs.lines.get(0)).contains("items", "Shop.find").doesNotContain("secret");
      shop.findOnce(2L, () -> "third secret");
      shop.result(3L, () -> "third secret");
      Await.until("all three", () -> logs.lines.size() == 3);
      assertThat(List.of(1L, 2L, 3L))
          .extracting(id -> Apps.cached(app, "items", id))
          .doesNotContain("first secret", "second secret");
    }
  }
}
