package dev.keystamp.bench;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.cache.Cache;
import javax.cache.processor.MutableEntry;

/** The data that most rows work on, made beforehand. */
final class Users {
  static final int COUNT = 10_000;
  private static final int BATCH = 100;
  private static final Long[] KEYS = LongStream.range(0, COUNT).boxed().toArray(Long[]::new);
  private static final User[] VALUES =
      LongStream.range(0, COUNT).mapToObj(User::of).toArray(User[]::new);
  private static final List<Map<Long, User>> BATCHES =
      IntStream.range(0, COUNT / BATCH).mapToObj(i -> range((long) i * BATCH, BATCH)).toList();

  private Users() {}

  static Long key(int random) {
    return KEYS[random % COUNT];
  }

  static User value(int random) {
    return VALUES[random % COUNT];
  }

  /** A number below {@link #COUNT}; the lowest tenth gets almost half of all picks. */
  static int skewed(int random) {
    double share = (random % 1_000_003) / 1_000_003.0;
    return (int) (share * share * share * COUNT);
  }

  /** A hundred users. */
  static Map<Long, User> batch(int random) {
    return BATCHES.get(random % BATCHES.size());
  }

  static Map<Long, User> range(long first, int count) {
    Map<Long, User> users = new HashMap<>();
    LongStream.range(first, first + count).forEach(id -> users.put(id, User.of(id)));
    return users;
  }

  static <C extends Cache<Long, User>> C fill(C cache) {
    BATCHES.forEach(cache::putAll);
    return cache;
  }

  static void forEach(BiConsumer<Long, User> action) {
    IntStream.range(0, COUNT).forEach(i -> action.accept(KEYS[i], VALUES[i]));
  }

  /** Makes each call once for every user. */
  static void readAll(Call... reads) {
    List.of(reads).forEach(read -> IntStream.range(0, COUNT).forEach(read::run));
  }

  /** An entry processor that reads, changes and writes. */
  static Integer logIn(MutableEntry<Long, User> entry, Object... arguments) {
    User user = entry.getValue();
    user.logins++;
    entry.setValue(user);
    return user.logins;
  }
}
