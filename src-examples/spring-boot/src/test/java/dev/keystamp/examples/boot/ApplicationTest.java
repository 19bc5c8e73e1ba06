package dev.keystamp.examples.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisServer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ApplicationTest {
  @Test
  void queriesOnlyAfterAChange() {
    try (RedisServer redis = RedisServer.start();
        ChildJvm application = ChildJvm.start(Application.class, "--keystamp.url=" + redis.url())) {
      assertThat(Stream.generate(application::readLine).limit(5))
          .containsExactly(
              "  query for user 1",
              "User[id=1, email=ada@example.org, team=core]",
              "User[id=1, email=ada@example.org, team=core]",
              "  query for user 1",
              "User[id=1, email=ada@example.org, team=engine]");
      assertThat(application.awaitExit()).isZero();
    }
  }
}
