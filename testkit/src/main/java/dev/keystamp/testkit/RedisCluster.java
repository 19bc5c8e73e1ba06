package dev.keystamp.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClusterFailoverOption;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * A Redis Cluster of real processes, whose masters start with equal ranges of slots. A node counts
 * as failed after two seconds, unless the options set {@code --cluster-node-timeout}.
 */
public final class RedisCluster implements RedisDeployment {
  /** The number of hash slots in a cluster. */
  public static final int SLOTS = 16_384;

  private final List<Shard> shards = new ArrayList<>();

  /** A master and its replicas. */
  private static final class Shard {
    private final List<RedisServer> nodes = new ArrayList<>();
    private volatile RedisServer lastMaster;

    Shard(RedisServer master) {
      nodes.add(master);
      lastMaster = master;
    }

    RedisServer master() {
      if (nodes.size() > 1 && !lastMaster.isMaster()) {
        lastMaster = nodes.stream().filter(RedisServer::isMaster).findFirst().orElse(lastMaster);
      }
      return lastMaster;
    }
  }

  private RedisCluster() {}

  /** Starts a cluster without replicas. */
  public static RedisCluster start(int masters) {
    return start(masters, 0);
  }

  /** Starts a cluster in which every master has the given number of replicas. */
  public static RedisCluster start(int masters, int replicasEach) {
    return start(masters, replicasEach, RedisOptions.defaults());
  }

  /** Starts a cluster, and returns once every node serves and knows all the others. */
  public static RedisCluster start(int masters, int replicasEach, RedisOptions options) {
    if (masters < 1 || replicasEach < 0) {
      throw new IllegalArgumentException(
          "Cannot form a cluster of " + masters + " masters with " + replicasEach + " replicas");
    }
    RedisOptions nodeOptions =
        options
            .withFallbacks("--cluster-node-timeout", "2000")
            .withFallbacks("--cluster-replica-validity-factor", "0")
            .withFallbacks("--cluster-migration-barrier", "99")
            .args("--cluster-enabled", "yes");
    RedisCluster cluster = new RedisCluster();
    try {
      for (int i = 0; i < masters; i++) {
        Shard shard = new Shard(RedisServer.start(nodeOptions));
        cluster.shards.add(shard);
        for (int replica = 0; replica < replicasEach; replica++) {
          shard.nodes.add(RedisServer.start(nodeOptions));
        }
      }
      cluster.form();
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  private void form() {
    int count = shards.size();
    for (int i = 0; i < count; i++) {
      try (Jedis master = shards.get(i).lastMaster.client()) {
        master.clusterAddSlots(
            IntStream.range(i * SLOTS / count, (i + 1) * SLOTS / count).toArray());
        master.clusterSetConfigEpoch(i + 1L);
      }
    }
    // Introducing every pair is much quicker than waiting for gossip.
    List<RedisServer> nodes = nodes();
    for (int i = 0; i < nodes.size(); i++) {
      try (Jedis node = nodes.get(i).client()) {
        nodes.subList(0, i).forEach(other -> node.clusterMeet(other.host(), other.port()));
      }
    }
    for (Shard shard : shards) {
      RedisServer master = shard.lastMaster;
      String masterId = idOf(master);
      for (RedisServer replica : shard.nodes.subList(1, shard.nodes.size())) {
        Await.until(
            replica + " to meet its master",
            () -> "OK".equals(replica.call(client -> client.clusterReplicate(masterId))));
      }
    }
    awaitHealthy();
  }

  /** Returns the URL of one running node, from which a client learns the others. */
  @Override
  public String url() {
    List<RedisServer> nodes = nodes();
    return nodes.stream().filter(RedisServer::isRunning).findFirst().orElse(nodes.get(0)).url();
  }

  /** Returns each shard's master, in a fixed order. A dead one is listed until it is replaced. */
  @Override
  public List<RedisServer> masters() {
    return shards.stream().map(Shard::master).toList();
  }

  /** Returns all masters and replicas, running or not. */
  public List<RedisServer> nodes() {
    return shards.stream().flatMap(shard -> shard.nodes.stream()).toList();
  }

  /** Returns the other nodes of a master's shard. */
  public List<RedisServer> replicasOf(RedisServer master) {
    return shardOf(master).nodes.stream().filter(node -> !node.equals(master)).toList();
  }

  /** Returns the slot of a key. */
  public static int slotOf(String key) {
    return JedisClusterCRC16.getSlot(key);
  }

  /** Returns the master that serves a slot. */
  public RedisServer masterOf(int slot) {
    return masters().stream()
        .filter(master -> master.isRunning() && ClusterView.of(master).serves(master, slot))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("No running master serves slot " + slot));
  }

  /** Moves a slot and its keys to another master. */
  public void moveSlot(int slot, RedisServer target) {
    beginMove(slot, target).finish();
  }

  /** Marks a slot as migrating and moves no key yet, so that clients meet ASK and TRYAGAIN. */
  public SlotMove beginMove(int slot, RedisServer target) {
    RedisServer source = masterOf(slot);
    if (source.equals(target) || !masters().contains(target)) {
      throw new IllegalArgumentException(target + " is not another master of this cluster");
    }
    return SlotMove.begin(this, slot, source, target);
  }

  /**
   * Replaces a master with one of its replicas, and returns that one once the cluster agrees. A
   * running master hands over without losing a write; a killed or frozen one is voted out.
   */
  public RedisServer failover(RedisServer master) {
    Shard shard = shardOf(master);
    RedisServer replica =
        replicasOf(master).stream()
            .filter(RedisServer::isRunning)
            .findFirst()
            .orElseThrow(() -> new IllegalStateException(master + " has no running replica"));
    Pace requests = new Pace();
    Await.until(
        "a replica to replace " + master,
        () -> {
          if (!shard.master().equals(master)) {
            return true;
          }
          if (requests.isDue()) {
            replica.call(
                client ->
                    master.isRunning()
                        ? client.clusterFailover()
                        : client.clusterFailover(ClusterFailoverOption.FORCE));
          }
          return false;
        });
    awaitHealthy();
    return shard.master();
  }

  /** Waits until all running nodes serve, agree on the roles, and have their replicas in step. */
  public void awaitHealthy() {
    Await.until(
        "the cluster to be healthy",
        () -> {
          List<RedisServer> running = nodes().stream().filter(RedisServer::isRunning).toList();
          List<ClusterView> views = running.stream().map(ClusterView::of).toList();
          return running.stream().allMatch(node -> isInPlace(node, views))
              && running.stream().allMatch(RedisCluster::serves);
        });
  }

  private boolean isInPlace(RedisServer node, List<ClusterView> views) {
    RedisServer master = shardOf(node).master();
    return node.equals(master)
        ? views.stream().allMatch(view -> view.hasRole(node, "master"))
        : node.isReplicaOf(master) && views.stream().allMatch(view -> view.hasRole(node, "slave"));
  }

  private static boolean serves(RedisServer node) {
    return node.call(Jedis::clusterInfo).contains("cluster_state:ok");
  }

  @Override
  public void close() {
    nodes().forEach(RedisServer::close);
  }

  static String idOf(RedisServer node) {
    return node.call(Jedis::clusterMyId);
  }

  private Shard shardOf(RedisServer node) {
    return shards.stream()
        .filter(shard -> shard.nodes.contains(node))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException(node + " is not in this cluster"));
  }

  /** Spaces failover requests out: Redis drops one after five seconds, and a new one resets it. */
  private static final class Pace {
    private static final long INTERVAL_NANOS = 5_500_000_000L;
    private long next = System.nanoTime();

    boolean isDue() {
      long now = System.nanoTime();
      if (now - next < 0) {
        return false;
      }
      next = now + INTERVAL_NANOS;
      return true;
    }
  }
}
