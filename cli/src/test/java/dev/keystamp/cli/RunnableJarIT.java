package dev.keystamp.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the merged jar, so it comes after the package phase. */
@Timeout(60)
class RunnableJarIT extends Application {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  @Override
  RedisDeployment deployment() {
    return redis.get();
  }

  @Test
  void evictsWithNothingElseOnItsClassPathAndNoWarning() throws Exception {
    var users = users();
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    ProcessBuilder command =
        new ProcessBuilder(java, "-jar", System.getProperty("runnable.jar"), "evict", "users", "1");
    command.environment().clear();
    command.environment().put("KEYSTAMP_URL", redis.url());

    Process process = command.redirectErrorStream(true).start();

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .isEqualTo("evicted 1L\n");
    assertThat(process.waitFor()).isZero();
    assertThat(users.get(1L)).isNull();
  }
}
