package dev.keystamp.faults.following;

import dev.keystamp.cdc.Standalone;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisServer;
import java.util.List;

/** The follower in a JVM of its own, with a network of its own to Redis and to the database. */
final class FollowerProcess implements AutoCloseable {
  final FaultProxy toRedis;
  final FaultProxy toDatabase;
  final ChildJvm jvm;

  FollowerProcess(RedisServer redis, Database database) {
    toRedis = FaultProxy.start(redis);
    toDatabase = FaultProxy.start(database.server());
    jvm =
        ChildJvm.start(
            List.of(
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-Dorg.slf4j.simpleLogger.log.dev.keystamp=info",
                "-Dkeystamp.url=" + toRedis.url(),
                "-Dkeystamp.follow.url=" + database.urlThrough(toDatabase),
                "-Dkeystamp.follow.user=" + Database.USER,
                "-Dkeystamp.follow.password=" + Database.PASSWORD),
            Standalone.class);
    Await.until("the follower to start", () -> toRedis.acceptedConnections() > 0);
  }

  /** How often it has begun to lead. */
  long terms() {
    return jvm.errorOutput().lines().filter(line -> line.contains("This JVM follows")).count();
  }

  @Override
  public void close() {
    jvm.close();
    toRedis.close();
    toDatabase.close();
  }
}
