package dev.keystamp.tck;

import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.ServiceProfile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/**
 * Points the provider's default URI at a private Redis, as a user with the least ACL, for one run
 * of the TCK, and fails the run if its tests do not add up. The system property {@code service}
 * names a {@link ServiceProfile} to run under.
 */
public final class TckSession implements LauncherSessionListener {
  private final TckTally tally = new TckTally();
  private RedisDeployment redis;

  @Override
  public void launcherSessionOpened(LauncherSession session) {
    redis = start(System.getProperty("tck.topology", "server"));
    String service = System.getProperty("service");
    if (service != null) {
      redis = ImitatedService.over(redis, ServiceProfile.named(service).restrictions());
    }
    boolean knowsChannels =
        !redis.masters().get(0).call(admin -> admin.info("server")).contains("redis_version:6.0");
    String[] rules =
        Stream.of(leastAcl())
            .filter(rule -> knowsChannels || !rule.matches("resetchannels|&.*"))
            .toArray(String[]::new);
    redis.masters().forEach(master -> master.call(admin -> admin.aclSetUser("app", rules)));
    System.setProperty("keystamp.url", redis.url().replace("://", "://app:secret@"));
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

  /** The rules that the manual gives for the user {@code app}. */
  private static String[] leastAcl() {
    try (Stream<String> lines = Files.lines(Path.of("..", "docs", "operations", "security.md"))) {
      return lines
          .filter(line -> line.startsWith("ACL SETUSER app "))
          .flatMap(line -> Stream.of(line.split(" ")).skip(3))
          .toArray(String[]::new);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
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
