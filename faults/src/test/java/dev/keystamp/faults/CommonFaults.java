package dev.keystamp.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientPauseMode;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisMovedDataException;
import redis.clients.jedis.params.ClientKillParams;
import redis.clients.jedis.params.SetParams;

/** The faults that every topology can have. */
final class CommonFaults {
  private static final int BALLAST_BYTES = 8192;
  private static final int BALLAST_ROUNDS = 40;
  private static final long HEADROOM_BYTES = 64 * 1024;

  private CommonFaults() {}

  static Fault flushScripts(RedisDeployment redis) {
    return Fault.always(
        "script flush",
        run -> run.repeat(() -> run.pick(redis.masters()).call(Jedis::scriptFlush)));
  }

  /** All but {@link #flushScripts}. */
  static List<Fault> others(RedisDeployment redis) {
    List<Fault> faults = new ArrayList<>();
    faults.add(Fault.always("client pause", CommonFaults::pauseClient));
    faults.add(Fault.always("client kill", CommonFaults::killClient));
    faults.add(Fault.always("no replicas", run -> refuseWrites(run, run.pick(redis.masters()))));
    faults.add(Fault.always("write pause", run -> pauseWrites(run, run.pick(redis.masters()))));
    faults.add(Fault.always("data flush", run -> run.repeat(() -> run.lose(redis::flushAll))));
    faults.add(
        Fault.always(
            "connection kill",
            run -> run.repeat(() -> killConnections(run.pick(redis.masters())))));
    Stream.of("allkeys-lru", "allkeys-random", "volatile-ttl", "noeviction")
        .map(
            policy ->
                Fault.always(
                    "maxmemory " + policy,
                    run -> run.lose(() -> squeeze(run, run.pick(redis.masters()), policy))))
        .forEach(faults::add);
    return faults;
  }

  /** Longer than any lease. */
  private static void pauseClient(Run run) {
    ChildJvm jvm = run.fleet.jvm(run.pick(List.of(1, 2)));
    jvm.ask("ambush");
    jvm.pause();
    run.sleep(Limits.LEASE.plusMillis(500));
    jvm.resume();
  }

  /** A writer of it is between its commit and its release. */
  private static void killClient(Run run) {
    run.fleet.jvm(Fleet.SIZE - 1).ask("ambush");
    run.fleet.replaceLast();
  }

  private static void refuseWrites(Run run, RedisServer server) {
    server.call(admin -> admin.configSet("min-replicas-to-write", "9"));
    run.sleep(Duration.ofMillis(500));
    server.call(admin -> admin.configSet("min-replicas-to-write", "0"));
  }

  private static void pauseWrites(Run run, RedisServer server) {
    Duration length = Limits.TIMEOUT.multipliedBy(2);
    server.call(admin -> admin.clientPause(length.toMillis(), ClientPauseMode.WRITE));
    run.sleep(length);
  }

  /** Kills a master whose replica has missed its latest writes. */
  static void killAhead(Run run, RedisServer master, RedisServer replica) {
    awaitReplica(master);
    replica.freeze();
    master.call(admin -> admin.clientKill(new ClientKillParams().type(ClientType.REPLICA)));
    run.sleep(Duration.ofMillis(400));
    master.kill();
    replica.thaw();
  }

  private static void killConnections(RedisServer server) {
    for (ClientType type : List.of(ClientType.NORMAL, ClientType.PUBSUB)) {
      server.call(admin -> admin.clientKill(new ClientKillParams().user(LeastAcl.USER).type(type)));
    }
  }

  /** Keeps a server at its limit with ballast that outlives the caches' entries. */
  private static void squeeze(Run run, RedisServer server, String policy) {
    try (Jedis admin = server.client()) {
      String tag = tagServedBy(admin);
      long evictedBefore = statistic(admin, "evicted_keys");
      long limit = statistic(admin, "used_memory") - statistic(admin, "mem_not_counted_for_evict");
      admin.configSet("maxmemory-policy", policy);
      admin.configSet("maxmemory", Long.toString(limit + HEADROOM_BYTES));
      SetParams life = new SetParams().px(Caches.TTL.multipliedBy(2).toMillis());
      List<String> ballast = new ArrayList<>();
      int refused = 0;
      for (int i = 0; i < BALLAST_ROUNDS; i++) {
        ballast.add(tag + i);
        try {
          admin.set(tag + i, "b".repeat(BALLAST_BYTES), life);
        } catch (JedisDataException full) {
          refused++;
        }
        run.sleep(Duration.ofMillis(10));
      }
      admin.configSet("maxmemory", "0");
      admin.del(ballast.toArray(String[]::new));
      assertThat(refused + statistic(admin, "evicted_keys") - evictedBefore)
          .as("keys evicted or refused under " + policy)
          .isPositive();
    }
  }

  private static String tagServedBy(Jedis admin) {
    for (int i = 0; i < 1000; i++) {
      try {
        admin.exists("{ballast" + i + "}");
        return "{ballast" + i + "}";
      } catch (JedisMovedDataException ignored) {
        // Another master has that slot.
      }
    }
    throw new IllegalStateException("The server has too few slots");
  }

  private static long statistic(Jedis admin, String name) {
    return admin
        .info()
        .lines()
        .filter(line -> line.startsWith(name + ":"))
        .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1)))
        .sum();
  }

  /** Waits until the master has a replica that can take over. */
  static void awaitReplica(RedisServer master) {
    try (Jedis admin = master.client()) {

      admin.set(tagServedBy(admin), "marker");
      for (int attempt = 0; attempt < Fleet.PATIENCE.toSeconds(); attempt++) {
        if (admin.waitReplicas(1, 1000) == 1) {
          return;
        }
      }
      throw new IllegalStateException(master + " has no replica in step");
    }
  }
}
