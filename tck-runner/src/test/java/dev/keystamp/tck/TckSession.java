package dev.keystamp.tck;

import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/**
 * Points the provider's default URI at a private Redis for one run of the TCK, and fails the run if
 * its tests do not add up.
 */
public final class TckSession implements LauncherSessionListener {
  private final TckTally tally = new TckTally();
  private RedisDeployment redis;

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    redis = start(System.getProperty("tck.topology", "server"));
    System.setProperty("keystamp.url", redis.url());
    session.getLauncher().registerTestExecutionListeners(tally);
  }

  @Override
  public void launcherSessionClosed(LauncherSession session) {
    redis.close();
    boolean wholeKit = System.getProperty("test") == null; // -Dtest picks a part.
    if (wholeKit) {
      tally.verify();
    }
  }

  private static RedisDeployment start(String topology) {
    return switch (topology) {
      case "server" -> RedisServer.start();
      // No node fails here, so a busy machine should not make one look as if it had.
      case "cluster" ->
          RedisCluster.start(3, 0, RedisOptions.defaults().args("--cluster-node-timeout", "15000"));
      default -> throw new IllegalArgumentException("Unknown tck.topology: " + topology);
    };
  }
}
