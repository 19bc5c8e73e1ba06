package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.sleep;
import static dev.keystamp.contract.User.BY_EMAIL;
import static dev.keystamp.contract.User.BY_TEAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.Test;

/** How long entries, and all that belongs to them, stay in Redis. */
class LifetimeTest extends Contract {
  private long deadline() {
    String key = keyOf(7);
    return redis.on(key, master -> Deadlines.of(master, key));
  }

  @Test
  void anUpdateKeepsTheDeadlineOfACreationAndALaterPutGetsAFullLife() {
    KeystampCache<Long, User> cache =
        open(User.plain().setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Policy.minutes(1))));
    cache.put(7L, OLD);
    long deadline = deadline();
    sleep(20);

    cache.put(7L, NEW);
    AtomicityTest.increment(cache, () -> {});
    assertThat(deadline()).isEqualTo(deadline);

    String key = keyOf(7);
    redis.on(key, master -> master.pexpire(key, 1));
    Await.until("expiry", () -> !cache.containsKey(7L));
    cache.put(7L, NEW);
    assertThat(deadline()).isGreaterThanOrEqualTo(deadline + 20);
  }

  @Test
  void aLifeOfZeroLeavesNothingBehind() {
    for (Policy policy : List.of(new Policy(0, 1, 1), new Policy(1, 0, 1), new Policy(1, 1, 0))) {
      KeystampCache<Long, User> cache = open(User.indexed().setExpiryPolicyFactory(() -> policy));
      cache.put(7L, OLD);
      cache.put(7L, NEW);

      assertThat(cache.get(7L)).isEqualTo(policy.access() == 0 ? NEW : null);
      assertThat(redis.dataKeys()).isEmpty();
    }
  }

  @Test
  void aLifeMustBePositiveAndMayBeHuge() {
    KeystampCache<Long, User> cache = open(User.indexed("stale-if-error=30d"));
    cache.put(7L, OLD, Duration.ofSeconds(Long.MAX_VALUE));
    cache.put(8L, User.of(8, 1), Duration.ofDays(36_499));

    assertThatThrownBy(() -> cache.put(7L, NEW, Duration.ZERO))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(cache.getAllBy(BY_TEAM, "core")).containsEntry(7L, OLD).containsKey(8L);
  }

  @Test
  void aGroupLivesAsLongAsItsLongestLivedMember() {
    KeystampCache<Long, User> cache = open(User.plain().addIndex(BY_TEAM));
    cache.putAll(User.many(50));
    LongStream.range(50, 100).forEach(id -> cache.put(id, User.of(id, 1), Duration.ofMillis(100)));

    cache.removeAll(User.many(50).keySet());

    Await.until("the group to go", () -> redis.dataKeys().isEmpty());
  }

  @Test
  void closingKeepsTheDataAndDestroyingDeletesIt() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.putAll(User.many(100));
    cache.getOrLoad(100L, id -> null);
    cache.removeIfNewer(101L, 1);
    cache.getOrLoadBy(BY_EMAIL, "nobody", email -> null, User::id);
    cache.put(7L, NEW);
    cache.close();

    assertThat(open(User.indexed()).getAllBy(BY_TEAM, "core")).hasSize(100);
    clients.manager().destroyCache(Clients.CACHE);

    assertThat(redis.keys()).isEmpty();
  }

  @Test
  void destroyingDeletesEntriesWhoseControlRecordWasLost() {
    open(User.indexed()).putAll(User.many(10));
    redis.keys().stream().filter(key -> key.endsWith("#")).forEach(redis::evict);

    clients.manager().destroyCache(Clients.CACHE);

    assertThat(redis.keys()).isEmpty();
  }

  @Test
  void aReadDoesNotGiveAnEntryWithItsOwnLifeTheCachesIdleTime() {
    KeystampCache<Long, User> cache = open(User.plain("tti=1h"));
    cache.put(7L, OLD, Duration.ofMinutes(5));
    cache.getOrLoad(8L, Duration.ofMinutes(5), id -> OLD);
    KeystampCache<Long, User> reader = open(User.plain("tti=1h"));

    for (long id : new long[] {7, 8}) {
      assertThat(reader.get(id)).isEqualTo(OLD);
      assertThat(redis.millisLeft(keyOf(id))).isBetween(1L, Duration.ofMinutes(5).toMillis());
    }
  }
}
