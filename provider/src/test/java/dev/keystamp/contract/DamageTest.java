package dev.keystamp.contract;

import static dev.keystamp.contract.User.BY_EMAIL;
import static dev.keystamp.contract.User.BY_TEAM;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.Versioned;
import dev.keystamp.testkit.Await;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever is found under a cache's keys in Redis costs a miss, and a write repairs it. */
class DamageTest extends Contract {
  enum Damage {
    EVICTED,
    A_HASH,
    EMPTY,
    TEXT,
    CUT_SHORT,
    FORMAT_BYTE_THEN_ONES,
    FORMAT_BYTE_THEN_NOISE,
    NO_FLAGS_THEN_ONES,
    LATER_FORMAT
  }

  private void damage(String key, Damage damage, Random random) {
    boolean string = redis.on(key, master -> master.type(key)).equals("string");
    byte[] bytes = string ? redis.bytes(key) : new byte[2];
    byte[] filler = new byte[80];
    Arrays.fill(filler, (byte) -1);
    redis.evict(key);
    switch (damage) {
      case A_HASH -> redis.on(key, master -> master.hset(key, "field", "value"));
      case EMPTY -> redis.write(key, new byte[0]);
      case TEXT -> redis.write(key, "somebody else's value".getBytes(UTF_8));
      case CUT_SHORT -> redis.write(key, Arrays.copyOf(bytes, Math.max(0, bytes.length - 1)));
      case FORMAT_BYTE_THEN_ONES -> redis.write(key, startingWith(filler, 1));
      case NO_FLAGS_THEN_ONES -> redis.write(key, startingWith(filler, 1, 0));
      case FORMAT_BYTE_THEN_NOISE -> {
        random.nextBytes(filler);
        redis.write(key, startingWith(filler, 1));
      }
      case LATER_FORMAT -> redis.write(key, startingWith(bytes, 2));
      default -> {}
    }
  }

  private static byte[] startingWith(byte[] bytes, int... start) {
    for (int i = 0; i < start.length; i++) {
      bytes[i] = (byte) start[i];
    }
    return bytes;
  }

  @ParameterizedTest
  @EnumSource
  void damageToAnyKeyCostsAtMostAMiss(Damage damage) {
    Random random = new Random(damage.ordinal());
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.getOrLoadBy(BY_EMAIL, OLD.email(), email -> OLD, User::id);
    cache.put(7L, OLD);
    String stem = keyOf(7).replaceFirst(":7$", "");
    List<String> keys = redis.keys().stream().filter(key -> key.startsWith(stem)).toList();
    assertThat(keys).as("entry, control record, journal and three index keys").hasSize(6);

    for (String key : keys) {
      Runnable harm =
          () -> {
            cache.put(7L, OLD);
            damage(key, damage, random);
          };
      harm.run();
      assertThat(cache.get(7L)).as(key).isIn(OLD, null);
      assertThat(cache.getBy(BY_EMAIL, OLD.email())).as(key).isIn(OLD, null);
      assertThat(keysOf(cache)).as(key).isSubsetOf(7L);
      harm.run();
      assertThat(cache.getAllBy(BY_TEAM, "core").values()).as(key).isSubsetOf(OLD);
      assertThat(cache.getAllBy(BY_EMAIL, OLD.email()).values()).as(key).isSubsetOf(OLD);
      assertThat(cache.getOrLoad(7L, id -> OLD)).as(key).isEqualTo(OLD);

      for (Runnable removal :
          List.<Runnable>of(
              () -> cache.removeAllBy(BY_TEAM, "core"),
              () -> cache.removeAllBy(BY_EMAIL, OLD.email()),
              cache::clear)) {
        harm.run();
        removal.run();
        assertThat(cache.get(7L)).as(key).isNull();
      }

      harm.run();
      long version = cache.putVersioned(7L, NEW);
      assertThat(cache.getVersioned(7L)).as(key).isEqualTo(new Versioned<>(NEW, version));
      assertThat(cache.getBy(BY_EMAIL, NEW.email())).as(key).isEqualTo(NEW);
      assertThat(cache.putVersioned(7L, NEW)).as(key).isGreaterThan(version);
    }
  }

  @Test
  void aLostControlRecordRevivesNoClearedEntry() {
    KeystampCache<Long, User> cache = open(User.plain());
    cache.put(7L, OLD);
    String key = keyOf(7);
    byte[] stored = redis.bytes(key);
    cache.clear();
    Await.until("the sweep", () -> redis.dataKeys().isEmpty());

    redis.keys().forEach(redis::evict);
    redis.write(key, stored);

    assertThat(cache.get(7L)).isNull();
    cache.putAll(Map.of(8L, NEW));
    assertThat(cache.remove(7L)).isFalse();
  }

  @Test
  void keysThatAreNoEntriesAreLeftOutOfTheIteratorAndOfRemoveAll() {
    Backend backend = new Backend();
    KeystampCache<Long, User> cache = open(backend.writing(User.plain()));
    cache.put(7L, OLD);
    redis.write(keyOf(7).replaceFirst("7$", "#["), redis.bytes(keyOf(7)));

    assertThat(keysOf(cache)).containsExactly(7L);
    cache.removeAll();

    assertThat(backend.calls).containsExactly("write 1", "delete");
    Await.until("the sweep", () -> redis.dataKeys().isEmpty());
  }
}
