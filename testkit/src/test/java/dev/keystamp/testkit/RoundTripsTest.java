package dev.keystamp.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;

class RoundTripsTest {
  @Test
  void countsOnlyWhatTheCallerWaitsFor() {
    try (RedisServer server = RedisServer.start();
        FaultProxy proxy = FaultProxy.start(server);
        Jedis client = new Jedis(URI.create(proxy.url()), 30_000)) {
      client.ping();
      assertThat(proxy.roundTrips(() -> IntStream.range(0, 3).forEach(i -> client.incr("n"))))
          .isEqualTo(3);
      assertThat(
              proxy.roundTrips(
                  () -> {
                    try (Pipeline pipeline = client.pipelined()) {
                      IntStream.range(0, 2000).forEach(i -> pipeline.incr("n"));
                    }
                  }))
          .isOne();
      assertThat(proxy.roundTrips(() -> CompletableFuture.runAsync(client::ping).join())).isOne();
      assertThat(
              proxy.roundTrips(
                  () -> {
                    client.getConnection().sendCommand(Protocol.Command.PING);
                    client.getConnection().getMany(0);
                  }))
          .isZero();
    }
  }
}
