package dev.keystamp.cli;

import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.RegisterExtension;

class OnClusterTest extends TopologyContract {
  @RegisterExtension
  static final RedisExtension<RedisCluster> redis = RedisExtension.of(() -> RedisCluster.start(3));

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
