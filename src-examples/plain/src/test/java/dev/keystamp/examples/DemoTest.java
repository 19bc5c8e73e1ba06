package dev.keystamp.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.examples.demo.Demo;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

class DemoTest {
  private static final String EXAMPLES =
      """

      == Plain JCache (PlainJCache.java)
      get: Product[name=Green tea, price=4.50, tags=[organic]]
      putIfAbsent: false
      after invoke: Product[name=Green tea, price=5.50, tags=[organic]]

      == Secondary keys (UserDirectory.java)
      by id: User[id=7, email=ada@example.org, team=core]
      by email, in any case: User[id=7, email=ada@example.org, team=core]
      after a change, by old email: null
      after a change, by new email: User[id=7, email=ada@example.com, team=core]
      in support: [8]
      removed by team: 1
      by the removed email: null

      == A slow reader races a writer (SlowReader.java)
      get and put: the database has 120, the next reader gets 100 (STALE)
      getOrLoad: the database has 120, the next reader gets 120 (right)

      == A near cache in two JVMs (NearCacheInTwoJvms.java)
      writes in this JVM: 100
      stale reads in the other: 0

      == What is in Redis
      """;

  @Test
  void runsTheExamplesAndLeavesOnlyOthersKeys() {
    try (RedisServer server = RedisServer.start();
        Jedis redis = server.client();
        ChildJvm demo = startDemo(server.url())) {
      redis.set("keystamp:users:{a}:7", "somebody else's");

      List<String> lines = new ArrayList<>();
      do {
        lines.add(demo.readLine());
      } while (!lines.get(lines.size() - 1).startsWith("Deleted the keys under "));

      assertThat(demo.awaitExit()).isZero();
      assertThat(String.join("\n", lines))
          .startsWith(EXAMPLES)
          .containsPattern("\nusers\n  7: TTL \\d+ s, \\d+ bytes, User\\[id=7, ")
          .contains("    email = ada@example.com\n", "    team = core\n")
          .doesNotContain("somebody else's")
          .matches("[ -~\n]*");
      assertThat(redis.keys("*")).containsExactly("keystamp:users:{a}:7");
      assertThat(redis.info("commandstats")).as("near caches were told").contains("publish");
    }
  }

  @Test
  void saysWhichAddressItTried() {
    try (RedisServer server = RedisServer.start()) {
      server.kill();
      try (ChildJvm demo = startDemo(server.url())) {
        assertThat(demo.awaitExit()).isEqualTo(1);
        assertThat(demo.errorOutput()).contains("error: ", ":" + server.port(), "KEYSTAMP_URL");
      }
    }
  }

  private static ChildJvm startDemo(String url) {
    return ChildJvm.start(List.of("-Dkeystamp.url=" + url, "-Dkeystamp.timeout=20s"), Demo.class);
  }
}
