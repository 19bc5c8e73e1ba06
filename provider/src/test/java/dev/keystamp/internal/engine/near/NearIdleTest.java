package dev.keystamp.internal.engine.near;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.Role;
import dev.keystamp.internal.store.op.MemberOps.Nudge;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A holder gives up a partition that nobody reads. The tests stand in for its idle check. */
@Timeout(60)
class NearIdleTest {
  @RegisterExtension final RedisExtension<RedisServer> redis = RedisExtension.server();

  private long tickets = 1;

  @Test
  void oneHitBetweenTwoChecksKeepsTheEntries() {
    NearLease lease = new NearLease(() -> ++tickets);
    lease.renewed(lease.begin(0), false, 1, 0);
    for (int check = 0; check < 3; check++) {
      lease.doze();
      assertTrue(lease.covers(tickets, 0));
    }

    lease.doze();
    lease.renewed(lease.begin(0), true, 1, 0);
    lease.announced(1, 2);
    assertTrue(lease.holds(tickets, 0), "housekeeping is no read");
    lease.doze();
    assertNull(lease.begin(0));
    assertFalse(lease.covers(tickets, 0));
    assertNotNull(lease.begin(0));
  }

  @Test
  void anIdleHolderLeavesAndRejoinsOnTheNextRead() throws InterruptedException {
    ClassLoader loader = getClass().getClassLoader();
    try (ManagerRuntime host =
        new ManagerRuntime(
            Settings.load(URI.create(redis.url()), loader, new Properties()), loader)) {
      Store writer = storeOf(host, 3);
      Store store = storeOf(host, 5);
      Partition partition = store.partitions().get(0);
      InvalidationClock drops = new InvalidationClock();
      NearHolder holder =
          new NearHolder(store, drops, 5, Role.NEAR, Duration.ofDays(1), host.scheduler());
      BooleanSupplier holds =
          () -> holder.leaseOf(partition).holds(drops.ticket().number(), System.nanoTime());
      BooleanSupplier awaited =
          () -> {
            holder.renewAll();
            Op nudge = new Nudge(writer.partitions().get(0));
            return !writer.write(List.of(nudge)).get(0).orThrow().receipt().holders().isEmpty();
          };
      holder.attend(partition);
      await(awaited);

      holder.restIdle();
      holder.restIdle();
      assertFalse(holds.getAsBoolean());
      await(() -> !awaited.getAsBoolean());
      holder.attend(partition);
      assertTrue(holds.getAsBoolean());

      for (int check = 0; check < 3; check++) {
        holder.restIdle();
      }
      assertNull(holder.leaseOf(partition));
      await(() -> redis.get().call(jedis -> jedis.pubsubChannels()).isEmpty());
      holder.attend(partition);
      await(() -> awaited.getAsBoolean() && holds.getAsBoolean());
      assertEquals(1, redis.get().call(jedis -> jedis.pubsubChannels()).size());
    }
  }

  private static Store storeOf(ManagerRuntime host, long id) {
    ClientIdentity caller = new ClientIdentity(id, 0, List.of(), false, Duration.ofSeconds(5), 0);
    return new Store(
        host.transport(),
        host.serverCheck(),
        "test",
        "things",
        caller,
        Store.Spreading.ON_A_CLUSTER);
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(10);
    }
  }
}
