package dev.keystamp.testkit;

import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.MigrateParams;

/** A slot on its way between two masters. It stays half moved until {@link #finish} is called. */
public final class SlotMove {
  private static final int BATCH = 1000;
  private static final int MIGRATE_TIMEOUT_MILLIS = 10_000;

  private final RedisCluster cluster;
  private final int slot;
  private final RedisServer source;
  private final RedisServer target;

  private SlotMove(RedisCluster cluster, int slot, RedisServer source, RedisServer target) {
    this.cluster = cluster;
    this.slot = slot;
    this.source = source;
    this.target = target;
  }

  static SlotMove begin(RedisCluster cluster, int slot, RedisServer source, RedisServer target) {
    target.call(client -> client.clusterSetSlotImporting(slot, RedisCluster.idOf(source)));
    source.call(client -> client.clusterSetSlotMigrating(slot, RedisCluster.idOf(target)));
    return new SlotMove(cluster, slot, source, target);
  }

  /** Moves at most this many of the slot's keys, and returns how many it found to move. */
  public int moveKeys(int limit) {
    try (Jedis client = source.client()) {
      List<byte[]> keys = client.clusterGetKeysInSlotBinary(slot, limit);
      if (!keys.isEmpty()) {
        MigrateParams params = new MigrateParams();
        String password = target.password();
        if (password != null) {
          params.auth(password);
        }
        client.migrate(
            target.host(),
            target.port(),
            0,
            MIGRATE_TIMEOUT_MILLIS,
            params,
            keys.toArray(byte[][]::new));
      }
      return keys.size();
    }
  }

  /** Moves the remaining keys, hands the slot over, and waits until every running node knows. */
  public void finish() {
    Await.until("slot " + slot + " to empty", () -> moveKeys(BATCH) == 0);
    String targetId = RedisCluster.idOf(target);
    // The target comes first, or the source would send clients to a node that sends them back.
    assignOn(target, targetId);
    cluster.masters().stream()
        .filter(master -> master.isRunning() && !master.equals(target))
        .forEach(master -> assignOn(master, targetId));
    Await.until(
        "every node to learn that slot " + slot + " has moved",
        () ->
            cluster.nodes().stream()
                .filter(RedisServer::isRunning)
                .allMatch(node -> ClusterView.of(node).serves(target, slot)));
  }

  private void assignOn(RedisServer master, String ownerId) {
    master.call(client -> client.clusterSetSlotNode(slot, ownerId));
  }
}
