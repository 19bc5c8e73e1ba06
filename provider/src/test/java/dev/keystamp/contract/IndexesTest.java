package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inParallel;
import static dev.keystamp.contract.Threads.sleep;
import static dev.keystamp.contract.User.BY_EMAIL;
import static dev.keystamp.contract.User.BY_TAG;
import static dev.keystamp.contract.User.BY_TEAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.keystamp.Index;
import dev.keystamp.KeystampCache;
import dev.keystamp.KeystampConfiguration;
import dev.keystamp.testkit.Await;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Secondary keys. {@link OperationsTest} runs every operation on an indexed cache too. */
class IndexesTest extends Contract {
  private static final User ADA = new User(7, "ada@old", "core red", 1);
  private static final User MOVED = new User(7, "ada@new", "web red", 2);

  private record Place(String team, int revision) {}

  @Test
  void everyWayOfWritingMovesTheIndexKeysAndLeavesNoOldOne() {
    Backend source =
        new Backend() {
          @Override
          public User load(Long id) {
            return MOVED;
          }
        };
    KeystampCache<Long, User> cache = open(source.reading(User.indexed()));
    List<Runnable> writes =
        List.of(
            () -> cache.put(7L, MOVED),
            () -> cache.put(7L, MOVED, Duration.ofHours(1)),
            () -> cache.putAll(Map.of(7L, MOVED)),
            () -> cache.getAndPut(7L, MOVED),
            () -> cache.replace(7L, MOVED),
            () -> cache.replace(7L, ADA, MOVED),
            () -> cache.getAndReplace(7L, MOVED),
            () -> cache.replaceIfVersion(7L, cache.getVersioned(7L).version(), MOVED),
            () -> cache.putIfNewer(7L, MOVED, 1),
            () -> cache.invoke(7L, setting(() -> MOVED)),
            () -> CacheAsideTest.Load.LOAD_ALL.run(cache, source),
            () -> cache.getOrLoadBy(BY_EMAIL, MOVED.email(), email -> MOVED, User::id));
    for (Runnable write : writes) {
      cache.put(7L, ADA);

      write.run();

      assertThat(redis.keys()).noneMatch(key -> key.contains("ada@old") || key.contains("core"));
      assertThat(cache.getBy(BY_EMAIL, "ada@old")).isNull();
      assertThat(cache.getBy(BY_EMAIL, "ada@new")).isEqualTo(MOVED);
      assertThat(cache.getAllBy(BY_EMAIL, "ada@new")).containsOnly(entry(7L, MOVED));
      assertThat(cache.getAllBy(BY_TEAM, "web red")).containsOnly(entry(7L, MOVED));
      assertThat(cache.getAllBy(BY_TAG, "core")).isEmpty();
      assertThat(cache.getAllBy(BY_TAG, "red")).containsOnly(entry(7L, MOVED));
    }
  }

  @Test
  void aClientWithoutIndexesRemovesThemWithTheEntry() {
    KeystampCache<Long, User> cache = open(User.indexed());
    KeystampCache<Long, User> bare = open(User.plain());
    List<Runnable> removals =
        List.of(
            () -> bare.remove(7L),
            () -> bare.invalidate(7L),
            () -> bare.remove(7L, ADA),
            () -> bare.removeAllBy(BY_TAG, "red"),
            () -> bare.removeAllBy(BY_EMAIL, ADA.email()),
            bare::removeAll,
            bare::clear);
    for (Runnable removal : removals) {
      cache.put(7L, ADA);
      assertThat(bare.get(7L)).isEqualTo(ADA);

      removal.run();

      assertThat(cache.getBy(BY_EMAIL, ADA.email())).isNull();
      Await.until(
          "the index keys to go",
          () -> redis.dataKeys().stream().allMatch(key -> key.endsWith("#journal")));
    }
  }

  @Test
  void removeAllByTakesItsGroupAndNoOther() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.putAll(User.many(50));
    cache.put(7L, MOVED);

    assertThat(cache.removeAllBy(BY_TAG, "core")).isEqualTo(49);

    assertThat(keysOf(cache)).containsExactly(7L);
  }

  @Test
  void keysMayBeCompositeRepeatedOrNull() {
    Index<User, Place> byPlace =
        Index.nonUnique("place", user -> new Place(user.team(), user.revision()));
    Index<User, List<Object>> byPair =
        Index.unique("pair", user -> Arrays.asList(user.team(), user.id()));
    Index<User, String> byBoth = Index.tags("both", u -> Arrays.asList(u.team(), u.team(), null));
    KeystampCache<Long, User> cache =
        open(User.indexed().addIndex(byPlace).addIndex(byPair).addIndex(byBoth));
    Map<Long, User> nameless =
        Map.of(1L, new User(1, null, null, 1), 2L, new User(2, null, null, 1));
    cache.putAll(nameless);
    cache.put(7L, OLD);

    assertThat(cache.getAllBy(byPlace, new Place("core", 1))).containsOnly(entry(7L, OLD));
    assertThat(cache.getAllBy(byPlace, new Place("core", 2))).isEmpty();
    assertThat(cache.getBy(byPair, List.of("core", 7L))).isEqualTo(OLD);
    assertThat(cache.getAllBy(byBoth, "core")).containsOnly(entry(7L, OLD));
    assertThat(cache.getAll(nameless.keySet())).isEqualTo(nameless);
    assertThat(cache.getBy(BY_EMAIL, "null")).isNull();
  }

  @Test
  void ignoringCaseDoesNotDependOnTheLocale() {
    Index<User, String> anyCase = BY_EMAIL.ignoringCase();
    KeystampCache<Long, User> cache = open(User.plain().addIndex(anyCase));
    User iris = new User(7, "IRIS.Stra\u00dfe@example.org", "core", 1);
    Locale usual = Locale.getDefault();
    try {
      Locale.setDefault(Locale.forLanguageTag("tr"));
      cache.put(7L, iris);
      assertThat(cache.getBy(anyCase, "iris.strasse@EXAMPLE.org")).isEqualTo(iris);
    } finally {
      Locale.setDefault(usual);
    }
    assertThat(cache.getBy(anyCase, "Iris.STRASSE@example.org")).isEqualTo(iris);
  }

  @Test
  void misuseIsRefusedAndChangesNothing() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.put(7L, OLD);
    String tags = IntStream.range(0, 1001).mapToObj(i -> "t" + i).collect(Collectors.joining(" "));

    assertThatThrownBy(() -> cache.getBy(BY_TEAM, "core")).hasMessageContaining("not unique");
    assertThatThrownBy(() -> cache.getBy(BY_EMAIL.ignoringCase(), "a"))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> cache.put(7L, new User(7, "a", tags, 2)))
        .hasMessageContaining("more than 1000");
    assertThatThrownBy(() -> cache.put(7L, new User(7, "a".repeat(9000), "core", 2)))
        .hasMessageContaining("8192");
    assertThat(cache.get(7L)).isEqualTo(OLD);
  }

  /** Thirty keys fall into the same and into different partitions of a cluster. */
  @Test
  void theNewestWriteWinsAUniqueKeyAndTheOlderEntryIsGone() {
    List<KeystampCache<Long, User>> caches = List.of(open(User.indexed()), open(User.indexed()));
    for (long id = 0; id < 30; id++) {
      User owner = new User(id, "shared", "core", 1);
      KeystampCache<Long, User> other = caches.get(1 - (int) id % 2);

      caches.get((int) id % 2).put(id, owner);

      assertThat(other.getBy(BY_EMAIL, "shared")).isEqualTo(owner);
      assertThat(other.getAllBy(BY_TEAM, "core")).containsOnlyKeys(id);
      assertThat(other.get(id - 1)).isNull();
    }
  }

  @Test
  void clashingWritersLeaveAtMostOneOwner() {
    List<KeystampCache<Long, User>> caches = List.of(open(User.indexed()), open(User.indexed()));
    for (int round = 0; round < 10; round++) {
      inParallel(4, i -> caches.get(i % 2).putVersioned((long) i, new User(i, "shared", "a", 1)));
      assertThat(caches.get(0).getAll(Set.of(0L, 1L, 2L, 3L))).hasSizeLessThanOrEqualTo(1);
    }
  }

  @Test
  void aSlowLoadNeverAnswersForAUniqueKeyThatAWriteHasGivenAway() {
    KeystampCache<Long, User> reader = open(User.indexed());
    KeystampCache<Long, User> writer = open(User.indexed());
    for (long id = 1; id <= 20; id++) {
      User former = new User(0, "mail" + id, "core", 1);
      User owner = new User(id, former.email(), "core", 1);
      Gate gate = new Gate();
      Future<User> slow = gate.hold(() -> reader.getOrLoad(0L, key -> gate.pass(former)));
      writer.put(id, owner);

      gate.open();

      do {
        assertThat(writer.getBy(BY_EMAIL, owner.email())).isNotEqualTo(former);
      } while (!slow.isDone());
      assertThat(writer.get(0L)).isNull();
    }
  }

  @Test
  void aLoadEndsAnEarlierOwnerOfItsUniqueKey() {
    KeystampCache<Long, User> cache = open(User.indexed());
    for (long id = 1; id <= 20; id++) {
      User loaded = new User(id, "mail" + id, "core", 1);
      cache.put(0L, new User(0, loaded.email(), "core", 1));

      cache.getOrLoad(id, key -> loaded);
      cache.containsKey(id); // The fill may still be on its way.

      assertThat(cache.get(0L)).isNull();
      cache.getOrLoad(id, key -> loaded);
      assertThat(cache.getBy(BY_EMAIL, loaded.email())).isEqualTo(loaded);
    }
  }

  @Test
  void aClientWithOtherIndexesCausesMissesAndNoWrongAnswer() {
    KeystampCache<Long, User> cache = open(User.indexed());
    List<KeystampConfiguration<Long, User>> otherDeploys =
        List.of(
            User.plain(),
            User.plain().addIndex(BY_EMAIL.ignoringCase()),
            User.plain().addIndex(Index.nonUnique("email", User::email)),
            User.plain()
                .addIndex(Index.unique("email", user -> ADA.email()))
                .addIndex(Index.nonUnique("tag", user -> "core")));
    for (KeystampConfiguration<Long, User> deploy : otherDeploys) {
      cache.put(7L, ADA);

      open(deploy).put(7L, MOVED);

      assertThat(cache.get(7L)).isEqualTo(MOVED);
      assertThat(cache.getBy(BY_EMAIL, ADA.email())).isNull();
      assertThat(cache.getAllBy(BY_TAG, "core")).isEmpty();
    }
  }

  @Test
  void removeAllByReachesEntriesThatWereWrittenWithoutTheIndex() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.putAll(User.many(5));
    open(User.plain()).put(7L, OLD);
    open(User.indexed("schema=next")).put(8L, User.of(8, 1));

    cache.removeAllBy(BY_TEAM, "core");

    assertThat(keysOf(cache)).isEmpty();
    assertThat(open(User.indexed("schema=next")).get(8L)).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"email:ada@old", "team:core red", "tag:red"})
  void anEntryThatLostAnIndexKeyIsGoneForGood(String lost) {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.put(7L, ADA);

    redis.evict(redis.keyEndingIn(lost));
    cache.put(8L, new User(8, "bob", "core red", 1));

    assertThat(open(User.plain()).get(7L)).isNull();
    assertThat(cache.getBy(BY_EMAIL, ADA.email())).isNull();
    assertThat(cache.getAllBy(BY_TAG, "core")).containsOnlyKeys(8L);
  }

  @Test
  void anIndexKeyLeftByAnEvictedEntryHidesNoLaterOwner() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.put(7L, ADA);
    redis.evict(keyOf(7));
    cache.put(7L, MOVED);
    assertThat(cache.getBy(BY_EMAIL, ADA.email())).isNull();
    assertThat(cache.getAllBy(BY_TAG, "core")).isEmpty();

    User heir = new User(8, ADA.email(), "core", 1);
    cache.put(8L, heir);

    assertThat(cache.getBy(BY_EMAIL, ADA.email())).isEqualTo(heir);
    assertThat(cache.get(7L)).isEqualTo(MOVED);
  }

  @Test
  void indexKeysSlideWithTheirEntry() {
    for (KeystampConfiguration<Long, User> sliding :
        List.of(User.indexed("tti=40m"), Policy.custom(User.indexed()))) {
      KeystampCache<Long, User> cache = open(sliding);
      for (Runnable read :
          List.<Runnable>of(
              () -> cache.get(7L),
              () -> cache.getBy(BY_EMAIL, ADA.email()),
              () -> cache.getAllBy(BY_TAG, "red"))) {
        open(User.indexed("ttl=10m")).put(7L, ADA);
        assertThat(minutesLeft()).hasSize(5).containsOnly(10L);
        read.run();
        assertThat(minutesLeft()).hasSize(5).containsOnly(40L);

        cache.put(7L, ADA, Duration.ofMinutes(5));
        read.run();
        assertThat(minutesLeft())
            .as("a life that the caller has named")
            .hasSize(5)
            .containsOnly(5L);
        cache.remove(7L);
      }
    }
  }

  private List<Long> minutesLeft() {
    return redis.dataKeys().stream().map(key -> Math.round(redis.millisLeft(key) / 6e4)).toList();
  }

  @Test
  void aLongLivedGroupDoesNotGrowWithItsExpiredMembers() {
    KeystampCache<Long, User> lasting = open(User.plain().addIndex(BY_TEAM));
    KeystampCache<Long, User> brief = open(User.plain("ttl=5ms").addIndex(BY_TEAM));
    lasting.putAll(User.many(200));
    for (long round = 1; round <= 10; round++) {
      brief.putAll(
          LongStream.range(1000 * round, 1000 * round + 300)
              .boxed()
              .collect(Collectors.toMap(id -> id, id -> User.of(id, 1))));
      sleep(10);
    }

    assertThat(
            redis.keys().stream()
                .filter(key -> key.endsWith("team:core"))
                .mapToLong(key -> redis.on(key, master -> master.zcard(key)))
                .sum())
        .isBetween(200L, 500L);
    assertThat(lasting.getAllBy(BY_TEAM, "core")).hasSize(200);
  }

  @Test
  void aRepeatedHitByAUniqueKeyIsOneCommand() {
    KeystampCache<Long, User> cache = open(User.indexed());
    cache.put(7L, ADA);
    cache.getBy(BY_EMAIL, ADA.email());
    long before = redis.callsOf("evalsha") + redis.callsOf("eval");
    long reads = redis.callsOf("mget");

    assertThat(cache.getBy(BY_EMAIL, ADA.email())).isEqualTo(ADA);

    long scripts = redis.callsOf("evalsha") + redis.callsOf("eval") - before;
    assertThat(scripts).isEqualTo(1);
    assertThat(redis.callsOf("mget") - reads).as("one inside each script").isEqualTo(scripts);
  }
}
