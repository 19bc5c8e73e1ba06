package dev.keystamp.internal.engine.near;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCacheManager;
import dev.keystamp.KeystampCachingProvider;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.internal.concurrent.ManualScheduler;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.engine.ManagerRuntime;
import dev.keystamp.internal.engine.member.Departures;
import dev.keystamp.internal.engine.stats.Statistics;
import dev.keystamp.internal.jcache.ManagedCache;
import dev.keystamp.internal.jcache.RedisCacheManager;
import dev.keystamp.internal.store.LeaseRecords;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.MemberOps.JoinLeased;
import dev.keystamp.internal.store.op.MemberOps.Nudge;
import dev.keystamp.internal.store.op.Reply.Holder;
import dev.keystamp.internal.store.op.Reply.Receipt;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A holder's membership on a real Redis, while the test moves the holder's clock. */
@Timeout(60)
class NearHolderTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final long ID = 5;

  private final ManualScheduler time = new ManualScheduler();
  private final InvalidationClock copies = new InvalidationClock();
  private KeystampCacheManager manager;
  private Store store;
  private Partition partition;
  private NearLeases leases;
  private NearHolder holder;

  @BeforeEach
  void start() {
    manager = new KeystampCachingProvider().getCacheManager(URI.create(redis.url()), null);
    ManagerRuntime runtime = ((RedisCacheManager) manager).runtime();
    var cache = manager.createCache(UUID.randomUUID().toString(), new KeystampConfiguration<>());
    store = ((ManagedCache<?, ?>) cache).engine().store();
    partition = store.partitions().get(0);
    LeaseRecords records = new LeaseRecords(runtime.transport(), runtime.settings().prefix());
    leases = new NearLeases(records, () -> "holder", time);
    NearMembership.NearMember shared =
        new NearMembership.NearMember(ID, true, copies, store.channels(), leases, time);
    holder = new NearHolder(store, shared, new Departures(), time);
  }

  @AfterEach
  void stop() {
    manager.close();
  }

  /** Joins, and returns the ticket of a read. */
  private long read() {
    Await.until(
        "a membership",
        () -> {
          time.advance(LeaseKeeper.RENEWAL);
          holder.attend(partition);
          return holder.leased();
        });
    return copies.ticket(time.nanos()).number();
  }

  private void pass(int minutes) {
    time.skip(Duration.ofMinutes(minutes));
    time.advance(Duration.ofSeconds(1));
  }

  private boolean serves(long ticket) {
    return holder.membershipIn(partition).serves(ticket, time.nanos());
  }

  private Receipt announce() {
    return store.write(List.of(new Nudge(partition))).get(0).orThrow().receipt();
  }

  @Test
  void oneHitInTheSecondHalfOfAMembershipKeepsTheCopies() {
    long ticket = read();
    for (int round = 0; round < 3; round++) {
      pass(6);
      assertThat(serves(ticket)).isTrue();
      holder.noteRead(holder.membershipIn(partition), time.nanos());
      pass(0);
    }
  }

  @Test
  void aSeatThatNobodyReadsRunsOutAndIsTakenAgainByTheNextRead() {
    long ticket = read();
    pass(10);
    assertThat(serves(ticket)).isFalse();
    pass(11);
    assertThat(holder.membershipIn(partition)).isNull();
    Await.until(
        "no subscription", () -> redis.get().call(jedis -> jedis.pubsubChannels()).isEmpty());

    assertThat(serves(read())).isTrue();
    assertThat(serves(ticket)).isFalse();
  }

  @Test
  void aLateRequestUnderAnOldLeaseDoesNotDisplaceTheMemberOfTheNewOne() {
    store.write(
        List.of(
            new JoinLeased(partition, ID, 1, 0, 60_000),
            new JoinLeased(partition, ID, 2, 1, 60_000)));
    assertThat(announce().holders()).extracting(Holder::lease).containsExactly(2L);

    store.write(List.of(new JoinLeased(partition, ID, 1, 0, 60_000)));
    store.write(List.of(new JoinLeased(partition, ID, 1, 0, 0)));
    assertThat(announce().holders()).extracting(Holder::lease).containsExactly(2L);
  }

  /** The writer's clock stands still, so no lease and no deadline can end its wait. */
  @Test
  void aHolderThatHasLeftReleasesAWriterThatMissedItsAnswer() {
    read();
    Receipt commit = announce();
    assertThat(commit.holders()).extracting(Holder::id).containsExactly(ID);
    holder.close();

    new Acknowledgements("things", store, leases, new Statistics(MonotonicClock.SYSTEM), time)
        .await(Map.of(commit, partition));

    assertThat(announce().holders()).isEmpty();
  }
}
