package dev.keystamp.cli;

import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.RegisterExtension;

class OnServerTest extends TopologyContract {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @Override
  RedisDeployment deployment() {
    return redis.get();
  }

  @Nested
  class FromNode extends OtherLanguagesContract {
    @Override
    RedisDeployment deployment() {
      return redis.get();
    }
  }
}
