package dev.keystamp.faults;

import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.SlotMove;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import redis.clients.jedis.args.ClusterFailoverOption;

/** Three masters with a replica each. */
final class ClusterTopology implements Topology {
  private static final int SLOTS_MOVED = 6;

  private final RedisCluster redis;

  ClusterTopology(RedisOptions options) {
    redis = RedisCluster.start(3, 1, options.args("--cluster-require-full-coverage", "no"));
  }

  @Override
  public String url(int seat) {
    return redis.nodes().stream()
        .map(RedisServer::address)
        .collect(Collectors.joining(",", "redis://", ""));
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults = new ArrayList<>();
    faults.add(CommonFaults.flushScripts(redis));
    faults.add(Fault.always("reshard", this::reshard));
    faults.add(Fault.always("handover", this::handOver));
    faults.add(Fault.always("failover of a killed master", this::replaceKilled));
    faults.add(Fault.always("failover of a running master", this::replaceRunning).soakOnly());
    faults.add(Fault.always("failover of a frozen master", this::replaceFrozen).soakOnly());
    CommonFaults.others(redis).forEach(fault -> faults.add(fault.soakOnly()));
    return faults;
  }

  /** Moves slots that hold the workload's keys, a key at a time and in no order. */
  private void reshard(Run run) {
    List<RedisServer> masters = new ArrayList<>(redis.masters());
    RedisServer source = run.pick(masters);
    masters.remove(source);
    List<SlotMove> moves =
        source.call(admin -> admin.keys("keystamp:*}:*")).stream()
            .filter(key -> !key.contains("probes"))
            .map(RedisCluster::slotOf)
            .distinct()
            .limit(SLOTS_MOVED)
            .map(slot -> redis.beginMove(slot, run.pick(masters)))
            .toList();
    run.repeat(() -> moves.forEach(move -> move.moveKeys(1)));
    moves.forEach(SlotMove::finish);
  }

  /** A running master hands over without losing a write, which clients cannot tell. */
  private void handOver(Run run) {
    RedisServer old = run.pick(redis.masters());
    CommonFaults.awaitReplica(old);
    run.setBack(() -> redis.failover(old));
  }

  /** The old master takes writes, and loses them, until it hears of the election. */
  private void replaceRunning(Run run) {
    RedisServer old = run.pick(redis.masters());
    CommonFaults.awaitReplica(old);
    Runnable election =
        () -> {
          redis
              .replicasOf(old)
              .get(0)
              .call(admin -> admin.clusterFailover(ClusterFailoverOption.FORCE));
          Await.until("the election", () -> !redis.masters().contains(old));
        };
    run.setBack(() -> run.depose(election));
    redis.awaitHealthy();
  }

  private void replaceKilled(Run run) {
    RedisServer old = run.pick(redis.masters());
    RedisServer replica = redis.replicasOf(old).get(0);
    run.setBack(
        () -> {
          CommonFaults.killAhead(run, old, replica);
          redis.failover(old);
        });
    old.restart();
    redis.awaitHealthy();
  }

  private void replaceFrozen(Run run) {
    RedisServer old = run.pick(redis.masters());
    CommonFaults.awaitReplica(old);
    run.setBack(
        () -> {
          old.freeze();
          redis.failover(old);
        });
    old.thaw();
    redis.awaitHealthy();
  }

  @Override
  public void close() {
    redis.close();
  }
}
