package dev.keystamp.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.Response;

class ImitatedServiceTest {
  private static ImitatedService service;
  private static Jedis client;

  @BeforeAll
  static void start() {
    service = ImitatedService.over(RedisServer.start(), ServiceProfile.STRICTEST.restrictions());
    client = clientOf(service);
  }

  @AfterAll
  static void stop() {
    client.close();
    service.close();
  }

  private static Jedis clientOf(ImitatedService service) {
    URI url = URI.create(service.url());
    return new Jedis(
        new HostAndPort(url.getHost(), url.getPort()),
        DefaultJedisClientConfig.builder()
            .protocol(RedisProtocol.RESP2)
            .timeoutMillis(30_000)
            .build());
  }

  @Test
  void commandsThatTheServiceLacksAreRefused() {
    assertThatThrownBy(() -> client.configGet("save")).hasMessageContaining("unknown command");
    assertThatThrownBy(() -> client.waitReplicas(0, 1)).hasMessageContaining("unknown command");
    assertThatThrownBy(() -> client.sendCommand(Command.HELLO, "3"))
        .hasMessageContaining("NOPROTO");
    assertThatThrownBy(() -> client.eval("return 1")).hasMessageContaining("declare a key");
  }

  @Test
  void selectStaysInTheFirstDatabase() {
    client.select(3);
    client.set("selected", "yes");
    assertThat(service.masters().get(0).<String>call(real -> real.get("selected")))
        .isEqualTo("yes");
  }

  @Test
  void aRefusalKeepsItsPlaceInAPipeline() {
    try (Pipeline pipeline = client.pipelined()) {
      Response<String> longest = pipeline.set("k".repeat(4096), "fits");
      Response<String> tooLong = pipeline.set("k".repeat(4097), "does not");
      Response<String> after = pipeline.get("k".repeat(4096));
      pipeline.sync();
      assertThat(longest.get()).isEqualTo("OK");
      assertThatThrownBy(tooLong::get).hasMessageContaining("4096 bytes");
      assertThat(after.get()).isEqualTo("fits");
    }
  }

  @Test
  void aLaterBraceMovesAKeyToAnotherSlot() {
    assertThat(client.mget("{a}:1", "{a}:{2")).hasSize(2);
    assertThatThrownBy(() -> client.mget("{a}:1", "{a}:/users/{id}"))
        .hasMessageContaining("CROSSSLOT");
  }

  @Test
  void theRulesHoldInsideScriptsHoweverTheyAreSent() {
    String script = "return redis.call(unpack(ARGV))";
    assertThat(client.eval(script, 1, "{a}", "SET", "{a}:side", "1")).isEqualTo("OK");
    String digest = client.scriptLoad(script);
    assertThat(client.evalsha(digest, 1, "{a}", "GET", "{a}:side")).isEqualTo("1");
    assertThatThrownBy(() -> client.evalsha(digest, 1, "{a}", "PUBSUB", "NUMSUB", "x"))
        .hasMessageContaining("not allowed from script");
    assertThatThrownBy(() -> client.eval(script, 1, "{a}", "MGET", "{a}", "{a}}"))
        .hasMessageContaining("CROSSSLOT");
    assertThatThrownBy(() -> client.eval(script, 1, "{a}", "GET", "{a}" + "k".repeat(4094)))
        .hasMessageContaining("4096 bytes");
    assertThat(client.eval("return redis.pcall('INFO').err", 1, "{a}"))
        .asString()
        .contains("not allowed from script");
  }

  @Test
  void aClusterAnnouncesItsProxies() {
    try (ImitatedService cluster =
            ImitatedService.over(RedisCluster.start(1), Set.of(Restriction.DECLARED_KEYS_ONLY));
        Jedis node = clientOf(cluster)) {
      assertThat(node.clusterNodes()).contains(":" + URI.create(cluster.url()).getPort() + "@");
      assertThatThrownBy(
              () -> node.eval("return redis.call('GET', '{a}2')", List.of("{a}1"), List.of()))
          .hasMessageContaining("undeclared key");
    }
  }
}
