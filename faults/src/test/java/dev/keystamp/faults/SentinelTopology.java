package dev.keystamp.faults;

import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisSentinels;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A master, a replica and three sentinels. */
final class SentinelTopology implements Topology {

  private final RedisSentinels redis;

  SentinelTopology(RedisOptions options) {
    redis = RedisSentinels.start(3, options, RedisOptions.defaults());
  }

  @Override
  public String url(int seat) {
    return redis.url();
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults = new ArrayList<>();
    faults.add(CommonFaults.flushScripts(redis));
    faults.add(Fault.always("failover of a running master", this::replaceRunning));
    faults.add(Fault.always("failover of a killed master", this::replaceKilled));
    faults.add(Fault.always("failover of a frozen master", this::replaceFrozen).soakOnly());
    faults.add(Fault.always("sentinel freeze", this::freezeSentinel).soakOnly());
    CommonFaults.others(redis).forEach(fault -> faults.add(fault.soakOnly()));
    return faults;
  }

  /**
   * The old master goes on serving, so a client that stays with it reads stale values. One client
   * sleeps through the failover.
   */
  private void replaceRunning(Run run) {
    RedisServer old = redis.master();
    CommonFaults.awaitReplica(old);
    ChildJvm sleeper = run.fleet.jvm(0);
    run.setBack(
        () -> {
          sleeper.pause();
          run.depose(redis::failover);
          run.sleep(Limits.NOTICE.plusMillis(500));
          sleeper.resume();
        });
    rejoin(old);
  }

  private void replaceKilled(Run run) {
    RedisServer old = redis.master();
    RedisServer replica = redis.replica();
    run.setBack(
        () -> {
          CommonFaults.killAhead(run, old, replica);
          redis.failover();
        });
    old.restart();
    rejoin(old);
  }

  private void replaceFrozen(Run run) {
    RedisServer old = redis.master();
    CommonFaults.awaitReplica(old);
    run.setBack(
        () -> {
          old.freeze();
          redis.failover();
        });
    old.thaw();
    run.sleep(Limits.NOTICE);
    rejoin(old);
  }

  private void freezeSentinel(Run run) {
    RedisServer sentinel = run.pick(redis.sentinels());
    sentinel.freeze();
    run.sleep(Duration.ofSeconds(1));
    run.awaitRecovery();
    sentinel.thaw();
  }

  /** The sentinels would do this too, but only after several seconds. */
  private void rejoin(RedisServer old) {
    RedisServer master = redis.master();
    old.call(admin -> admin.replicaof(master.host(), master.port()));
  }

  @Override
  public void close() {
    redis.close();
  }
}
