package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inParallel;
import static dev.keystamp.contract.Threads.sleep;
import static dev.keystamp.contract.User.BY_EMAIL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampEntry;
import dev.keystamp.Versioned;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** The cache's versions, the source's versions, and schemas. */
class VersionsTest extends Contract {
  @Test
  void aVersionGrowsWhateverBecomesOfItsEntry() {
    KeystampCache<Long, User> first = open(User.plain());
    KeystampCache<Long, User> second = open(User.plain());
    List<Runnable> ends =
        List.of(
            () -> {},
            () -> second.remove(7L),
            () -> second.put(7L, OLD, Duration.ofMillis(1)),
            () -> redis.evict(keyOf(7)),
            second::clear,
            () -> redis.onEach(Jedis::flushAll),
            () -> clients.manager().destroyCache(Clients.CACHE));
    long last = first.putVersioned(7L, OLD);
    for (Runnable end : ends) {
      end.run();

      long version = second.putVersioned(7L, OLD);

      assertThat(version).isGreaterThan(last);
      assertThat(first.replaceIfVersion(7L, last, NEW)).isFalse();
      assertThat(first.removeIfVersion(7L, last)).isFalse();
      assertThat(first.getVersioned(7L)).isEqualTo(new Versioned<>(OLD, version));
      assertThat(first.iterator().next().unwrap(KeystampEntry.class).version()).isEqualTo(version);
      last = version;
    }
  }

  @Test
  void aVersionGrowsWhenTheServersClockIsBehindIt() {
    KeystampCache<Long, User> cache = open(User.plain());
    long ahead = cache.putVersioned(7L, OLD) + TimeUnit.HOURS.toMicros(1);
    redis.write(keyOf(7), ByteBuffer.wrap(redis.bytes(keyOf(7))).putLong(10, ahead).array());

    assertThat(cache.putVersioned(7L, NEW)).isGreaterThan(ahead);
  }

  @Test
  void writesThatShareACommandGetDifferentVersions() {
    KeystampCache<Long, User> cache = open(User.plain());
    List<List<Long>> versions =
        inParallel(16, i -> Stream.generate(() -> cache.putVersioned(7L, OLD)).limit(50).toList());

    assertThat(versions).allSatisfy(ofOneThread -> assertThat(ofOneThread).isSorted());
    assertThat(versions.stream().flatMap(List::stream).distinct().count()).isEqualTo(800);
  }

  @Test
  void replacingByVersionLosesNoUpdate() {
    List<KeystampCache<Long, User>> caches = List.of(open(User.plain()), open(User.plain()));
    caches.get(0).put(7L, User.of(7, 0));

    inParallel(
        4,
        i -> {
          KeystampCache<Long, User> cache = caches.get(i % 2);
          for (int won = 0; won < 50; ) {
            Versioned<User> seen = cache.getVersioned(7L);
            User next = User.of(7, seen.value().revision() + 1);
            won += cache.replaceIfVersion(7L, seen.version(), next) ? 1 : 0;
          }
          return i;
        });

    assertThat(caches.get(0).get(7L).revision()).isEqualTo(200);
  }

  @Test
  void putIfNewerOrdersTheWholeRangeOfLongs() {
    KeystampCache<Long, User> cache = open(User.plain());
    long[] rising = {
      Long.MIN_VALUE, -(1L << 32), -1, 0, 1, 1L << 31, 1L << 32, Long.MAX_VALUE - 1, Long.MAX_VALUE
    };
    for (int i = 0; i < rising.length; i++) {
      assertThat(cache.putIfNewer(7L, User.of(7, i), rising[i])).isTrue();
      for (int earlier = 0; earlier <= i; earlier++) {
        assertThat(cache.putIfNewer(7L, OLD, rising[earlier])).isFalse();
      }
      assertThat(cache.get(7L).revision()).isEqualTo(i);
    }
  }

  @Test
  void theSourcesVersionOutlastsOtherWritesAndLeases() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.putIfNewer(7L, NEW, 5);
    cache.invoke(7L, (it, none) -> it.getValue());
    cache.put(7L, NEW);

    assertThat(cache.putIfNewer(7L, OLD, 4)).isFalse();
    assertThat(cache.removeIfNewer(7L, 4)).isFalse();
    assertThat(cache.getBy(BY_EMAIL, NEW.email())).isEqualTo(NEW);
  }

  @ParameterizedTest
  @ValueSource(strings = {"load.ttl=1h", "load.ttl=none"})
  void aLateUpdateDoesNotBringADeletedRowBack(String life) {
    KeystampCache<Long, User> cache = open(User.indexed(life));
    cache.putIfNewer(7L, OLD, 4);
    assertThat(cache.removeIfNewer(7L, 6)).isTrue();
    cache.invoke(7L, (it, none) -> it.exists());
    cache.replace(7L, OLD, NEW);
    cache.replace(7L, NEW);
    sleep(5);

    assertThat(cache.putIfNewer(7L, NEW, 5)).isFalse();
    assertThat(cache.containsKey(7L)).isFalse();
    assertThat(cache.putIfNewer(7L, NEW, 7)).isTrue();
  }

  @Test
  void aRefusedReplacementVoidsALoadOfADeletedRowToo() {
    KeystampCache<Long, User> cache = open(User.plain());
    cache.removeIfNewer(7L, 1);
    Gate gate = new Gate();
    Future<User> slow = gate.hold(() -> cache.getOrLoad(7L, id -> gate.pass(OLD)));

    assertThat(open(User.plain()).replace(7L, NEW)).isFalse();

    gate.finish(slow);
    assertThat(cache.get(7L)).isNull();
  }

  @Test
  void eachSchemaMissesTheOthersEntriesAndInvalidatesThem() {
    List<KeystampCache<Long, User>> deploys =
        List.of(open(User.plain()), open(User.plain("schema=1")), open(User.plain("schema=2")));
    for (KeystampCache<Long, User> writer : deploys) {
      for (KeystampCache<Long, User> reader : deploys) {
        writer.put(7L, OLD);
        assertThat(reader.get(7L)).isEqualTo(reader == writer ? OLD : null);
        reader.invalidate(7L);
        assertThat(writer.get(7L)).isNull();
      }
    }
  }
}
