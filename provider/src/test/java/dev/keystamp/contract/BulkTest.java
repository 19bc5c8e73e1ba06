package dev.keystamp.contract;

import static dev.keystamp.contract.User.BY_TEAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import javax.cache.Cache;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Large jobs are complete, and go in bounded commands. */
class BulkTest extends Contract {
  private int size() {
    return redis == Topology.SERVER ? 100_000 : 30_000;
  }

  private long keyCount() {
    return redis.onEach(Jedis::dbSize).stream().mapToLong(Long::longValue).sum();
  }

  /** Each script reads its keys with one MGET, as a plain read does. */
  private void inBoundedCommands(Runnable job) {
    long before = redis.callsOf("mget");
    job.run();
    assertThat(redis.callsOf("mget") - before).isBetween(size() / 1024L, size() / 4L);
  }

  @Test
  void bulkCallsAreCompleteAndSpreadOverTheMasters() {
    KeystampCache<Long, User> cache = open(User.plain("statistics=on"));
    Map<Long, User> users = User.many(size());

    inBoundedCommands(() -> cache.putAll(users));
    List<Long> shares = redis.onEach(Jedis::dbSize);
    long even = size() / shares.size();
    assertThat(shares).allMatch(share -> Math.abs(share - even) < even / 20);
    inBoundedCommands(() -> assertThat(cache.getAll(users.keySet()).equals(users)).isTrue());
    inBoundedCommands(() -> cache.removeAll(users.keySet()));

    assertThat(redis.dataKeys()).isEmpty();
    assertThat(Clients.statisticsOf(cache).getCacheRemovals()).isEqualTo(size());
  }

  @Test
  void aLargeGroupIsReadAndRemovedInSteps() {
    KeystampCache<Long, User> cache = open(User.plain().addIndex(BY_TEAM));
    cache.putAll(User.many(size()));

    inBoundedCommands(() -> assertThat(cache.getAllBy(BY_TEAM, "core").size()).isEqualTo(size()));
    inBoundedCommands(() -> assertThat(cache.removeAllBy(BY_TEAM, "core")).isEqualTo(size()));

    // The journal has noted the group for loads in flight, and expires by itself.
    assertThat(redis.dataKeys()).allMatch(key -> key.endsWith("}#journal"));
  }

  @Test
  void clearHidesAllAtOnceAndSparesOtherKeysAndTheNextPut() {
    KeystampCache<Long, User> cache = open(User.plain());
    KeystampCache<Long, User> other = open(User.plain());
    KeystampCache<Long, User> neighbour = clients.manager().createCache("users2", User.plain());
    Map<Long, User> users = User.many(3000);
    cache.putAll(users);
    neighbour.put(8L, OLD);
    redis.write("app:users:unrelated", new byte[1]);

    cache.clear();
    cache.put(7L, NEW);

    assertThat(other.getAll(users.keySet())).containsOnly(entry(7L, NEW));
    Await.until("the sweep", () -> keyCount() < 100 && redis.dataKeys().size() == 3);
    assertThat(keysOf(other)).containsExactly(7L);
    assertThat(neighbour.get(8L)).isEqualTo(OLD);
    assertThat(redis.bytes("app:users:unrelated")).hasSize(1);
  }

  @Test
  void removeAllCountsExactlyTheEntriesThatWereLive() {
    KeystampCache<Long, User> cache = open(User.indexed("statistics=on", "stale-if-error=1h"));
    cache.putAll(User.many(1500));
    cache.clear();
    cache.putAll(User.many(1000));
    cache.getOrLoad(2000L, id -> null);
    cache.removeIfNewer(2001L, 1);
    cache.put(2002L, User.of(2002, 1), Duration.ofMillis(1));
    open(User.indexed("schema=other")).put(2003L, User.of(2003, 1));
    redis.evict(redis.keyEndingIn("email:" + OLD.email()));
    Await.until("expiry", () -> !cache.containsKey(2002L));

    cache.removeAll();

    assertThat(Clients.statisticsOf(cache).getCacheRemovals()).isEqualTo(999);
  }

  @Test
  void theIteratorIsLazyAndGivesEachEntryOnce() {
    KeystampCache<Long, User> cache = open(User.plain());
    Map<Long, User> users = User.many(3000);
    cache.putAll(users);
    long scans = redis.callsOf("scan");
    Iterator<Cache.Entry<Long, User>> entries = cache.iterator();

    entries.next();
    assertThat(redis.callsOf("scan") - scans).isLessThanOrEqualTo(3);
    assertThat(new TreeSet<>(keysOf(cache))).isEqualTo(users.keySet());
    cache.clear();

    assertThat(entries).toIterable().as("only the page that was read").hasSizeLessThan(32);
  }
}
