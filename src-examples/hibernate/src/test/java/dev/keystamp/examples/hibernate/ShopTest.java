package dev.keystamp.examples.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShopTest {
  @Test
  void theSecondServerReadsEachNewPriceMostlyFromTheCache() {
    try (RedisServer redis = RedisServer.start();
        ChildJvm shop =
            ChildJvm.start(
                List.of("-Dkeystamp.url=" + redis.url(), "-Dkeystamp.timeout=20s"), Shop.class)) {
      for (String line :
          List.of(
              "price after an update: 450",
              "total: 450",
              "price after a bulk update: 900",
              "total: 900")) {
        assertThat(shop.readLine()).matches(line + " \\(1000 reads, \\d\\d? from the database\\)");
      }
      assertThat(shop.awaitExit()).isZero();
    }
  }
}
