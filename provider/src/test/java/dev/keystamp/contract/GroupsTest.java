package dev.keystamp.contract;

import static dev.keystamp.contract.User.BY_EMAIL;
import static dev.keystamp.contract.User.BY_TEAM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What the removal of a group does to loads, and what index keys cost Redis. */
class GroupsTest extends Contract {
  private boolean storedAfter(KeystampCache<Long, User> cache, Runnable meanwhile) {
    cache.invalidate(7L);
    Gate gate = new Gate();
    Future<User> load = gate.hold(() -> cache.getOrLoad(7L, id -> gate.pass(OLD)));
    meanwhile.run();
    assertThat(gate.finish(load)).isEqualTo(OLD);
    return cache.get(7L) != null;
  }

  @Test
  void aRemovalVoidsOnlyTheLoadsOfItsGroup() {
    KeystampCache<Long, User> reader = open(User.indexed());
    KeystampCache<Long, User> writer = open(User.indexed());
    Runnable unrelated = () -> writer.removeAllBy(BY_TEAM, "web");
    Runnable related = () -> writer.removeAllBy(BY_TEAM, "core");

    assertThat(storedAfter(reader, unrelated)).as("the first removal").isTrue();
    assertThat(storedAfter(reader, unrelated)).isTrue();
    assertThat(storedAfter(reader, related)).isFalse();
    assertThat(storedAfter(reader, () -> writer.removeAllBy(BY_EMAIL, OLD.email()))).isFalse();
    assertThat(storedAfter(reader, () -> List.of(related, unrelated).forEach(Runnable::run)))
        .isFalse();
    assertThat(storedAfter(reader, () -> {})).isTrue();
  }

  @Test
  void aLostJournalVoidsLoadsOfAnyGroup() {
    KeystampCache<Long, User> reader = open(User.indexed());
    KeystampCache<Long, User> writer = open(User.indexed());
    Runnable removeAndLose =
        () -> {
          writer.removeAllBy(BY_TEAM, "core");
          redis.keys().stream().filter(key -> key.endsWith("#journal")).forEach(redis::evict);
        };

    assertThat(storedAfter(reader, removeAndLose)).isFalse();
    assertThat(
            storedAfter(
                reader,
                () -> {
                  removeAndLose.run();
                  writer.removeAllBy(BY_TEAM, "web");
                }))
        .isFalse();
  }

  @Test
  void aLoaderThatLacksTheIndexIsVoidedByAnyOfItsGroups() {
    KeystampCache<Long, User> writer = open(User.indexed());
    assertThat(storedAfter(open(User.plain()), () -> writer.removeAllBy(BY_TEAM, "core")))
        .isFalse();
  }

  @Test
  void aRemovalVoidsLoadsWhileTheClockIsBehindAnEarlierOne() {
    KeystampCache<Long, User> reader = open(User.indexed());
    KeystampCache<Long, User> writer = open(User.indexed());
    writer.removeAllBy(BY_TEAM, "core");
    // To the scripts, a fence that is ahead is the same as a clock that was set back.
    for (String key : redis.keys().stream().filter(name -> name.endsWith("}#")).toList()) {
      ByteBuffer control = ByteBuffer.wrap(redis.bytes(key));
      redis.write(key, control.putLong(10, control.getLong(10) + 300_000_000).array());
    }

    assertThat(storedAfter(reader, () -> {})).isTrue();
    assertThat(storedAfter(reader, () -> writer.removeAllBy(BY_TEAM, "core"))).isFalse();
    assertThat(storedAfter(reader, () -> writer.removeAllBy(BY_TEAM, "core"))).isFalse();
    assertThat(storedAfter(reader, () -> writer.removeAllBy(BY_TEAM, "web"))).isTrue();
  }

  @Test
  void aGroupDoesNotGrowWithItsEvictedMembers() {
    KeystampCache<Long, User> cache = open(User.plain().addIndex(BY_TEAM));
    for (long round = 0; round < 20; round++) {
      redis.dataKeys().stream().filter(key -> key.contains("}:")).forEach(redis::evict);
      LongStream.range(100 * round, 100 * round + 100).forEach(id -> cache.put(id, User.of(id, 1)));
    }

    long members =
        redis.keys().stream()
            .filter(key -> key.endsWith("#g:team:core"))
            .mapToLong(key -> redis.on(key, master -> master.zcard(key)))
            .sum();
    assertThat(members).isBetween(100L, 200L);
    assertThat(cache.getAllBy(BY_TEAM, "core")).hasSize(100);
  }

  @Test
  void aMissingRowIsRememberedUntilAnyKeyChanges() {
    KeystampCache<Long, User> reader = open(User.indexed());
    KeystampCache<Long, User> writer = open(User.indexed());
    List<Runnable> changes =
        List.of(
            () -> writer.invalidate(7L),
            () -> writer.put(8L, User.of(8, 1)),
            () -> writer.removeAllBy(BY_EMAIL, OLD.email()),
            writer::clear);
    for (Runnable change : changes) {
      assertThat(reader.getOrLoadBy(BY_EMAIL, OLD.email(), email -> null, User::id)).isNull();
      assertThat(writer.getOrLoadBy(BY_EMAIL, OLD.email(), Contract::noLoad, User::id)).isNull();
      change.run();
      assertThat(reader.getOrLoadBy(BY_EMAIL, OLD.email(), email -> OLD, User::id)).isEqualTo(OLD);
      writer.invalidate(7L);
    }
  }

  @Test
  void aRowThatComesDuringTheLoadIsNotRememberedAsMissing() {
    KeystampCache<Long, User> reader = open(User.indexed());
    Gate gate = new Gate();
    Future<User> load =
        gate.hold(
            () -> reader.getOrLoadBy(BY_EMAIL, OLD.email(), email -> gate.pass(null), User::id));
    open(User.indexed()).invalidate(7L);

    assertThat(gate.finish(load)).isNull();
    assertThat(reader.getOrLoadBy(BY_EMAIL, OLD.email(), email -> OLD, User::id)).isEqualTo(OLD);
  }

  @Test
  void aRepeatedLookUpAsksOnePartitionAndFollowsItsKey() {
    KeystampCache<Long, User> reader = open(User.plain().addIndex(BY_EMAIL));
    KeystampCache<Long, User> writer = open(User.plain().addIndex(BY_EMAIL));
    Map<Long, User> users = User.many(200);
    writer.putAll(users);
    users.values().forEach(user -> reader.getBy(BY_EMAIL, user.email()));

    long before = redis.callsOf("get") + redis.callsOf("mget");
    users
        .values()
        .forEach(user -> assertThat(reader.getBy(BY_EMAIL, user.email())).isEqualTo(user));
    assertThat(redis.callsOf("get") + redis.callsOf("mget") - before).isLessThan(3 * 200);

    for (long id = 1000; id < 1030; id++) {
      User heir = new User(id, OLD.email(), "core", 1);
      writer.put(id, heir);
      assertThat(reader.getBy(BY_EMAIL, OLD.email())).isEqualTo(heir);
    }
  }
}
