package dev.keystamp.contract;

import static dev.keystamp.contract.Threads.inParallel;
import static dev.keystamp.contract.User.BY_EMAIL;
import static dev.keystamp.contract.User.BY_TEAM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.Versioned;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Clients change and read a model database through the cache while Redis loses keys. The seed fixes
 * each thread's steps, but not how the threads interleave.
 */
class ModelTest extends Contract {
  private static final int ROWS = 8;
  private static final int THREADS = 6;
  private static final List<String> TEAMS = List.of("red", "green", "blue");

  /** A row of the database. Its monitor stands for the row's lock. */
  private static final class Row {
    volatile User user;

    /** The newest revision whose call to the cache has returned. */
    volatile int settled;

    long lastVersion;
    final Map<Integer, Integer> changeByRevision = new ConcurrentHashMap<>();
    final Map<Long, User> byVersion = new ConcurrentHashMap<>();
  }

  private final List<Row> rows = Stream.generate(Row::new).limit(ROWS).toList();
  private final Queue<String> faults = new ConcurrentLinkedQueue<>();
  private final AtomicInteger answers = new AtomicInteger();
  private final AtomicInteger loads = new AtomicInteger();

  @ParameterizedTest
  @CsvSource({"1,0", "2,100"})
  void noStaleReadNoWrongIndexAnswerAndNoRepeatedVersion(long seed, int nearEntries) {
    for (int id = 0; id < ROWS; id++) {
      rows.get(id).user = new User(id, id + "-0", "red", 0);
    }
    List<KeystampCache<Long, User>> caches =
        List.of(
            open(User.indexed().setNearMaxEntries(nearEntries)),
            open(User.indexed("tti=1h", "fresh-for=5ms", "stale-if-error=1h")),
            open(Policy.custom(User.indexed())));
    int steps = Integer.getInteger("model.steps", redis == Topology.SERVER ? 700 : 150);

    inParallel(
        THREADS,
        thread -> {
          Random random = new Random(1000 * seed + thread);
          for (int step = 0; step < steps; step++) {
            int choice = random.nextInt(100);
            if (choice < 25) {
              change(caches.get(thread % 3), random);
            } else if (choice < 97) {
              read(caches.get(thread % 3), random);
            } else {
              // A lost control record makes writers wait out the leases of near caches.
              List<String> keys = nearEntries == 0 ? redis.keys() : redis.dataKeys();
              double place = random.nextDouble();
              keys.stream().skip((long) (place * keys.size())).limit(1).forEach(redis::evict);
            }
          }
          return thread;
        });

    assertThat(faults).isEmpty();
    assertThat(loads.get()).as("loads").isPositive();
    assertThat(answers.get()).as("answers, more than the loads").isGreaterThan(loads.get());
  }

  private void change(KeystampCache<Long, User> cache, Random random) {
    long id = random.nextInt(ROWS);
    Row row = rows.get((int) id);
    synchronized (row) {
      User old = row.user;
      String team = TEAMS.get(random.nextInt(TEAMS.size()));
      User next = new User(id, id + "-" + random.nextInt(2), team, old.revision() + 1);
      row.user = next;
      int change = random.nextInt(16);
      row.changeByRevision.put(next.revision(), change);
      switch (change) {
        case 0 -> cache.clear();
        case 1 -> cache.removeAllBy(BY_TEAM, old.team());
        case 2 -> cache.removeAllBy(BY_EMAIL, old.email());
        case 3, 4 -> cache.invalidate(id);
        case 5 -> cache.getAndRemove(id);
        case 6, 7 -> cache.replace(id, next);
        case 8, 9 -> cache.invoke(id, setting(() -> next));
        case 10 -> cache.putIfNewer(id, next, next.revision());
        case 11 -> cache.putAll(Map.of(id, next));
        default -> {
          long version = cache.putVersioned(id, next);
          check(version > row.lastVersion, "version " + version + " after " + row.lastVersion);
          row.lastVersion = version;
          noteVersion(version, next);
        }
      }
      row.settled = next.revision();
    }
  }

  private void read(KeystampCache<Long, User> cache, Random random) {
    long id = random.nextInt(ROWS);
    String email = id + "-" + random.nextInt(2);
    String team = TEAMS.get(random.nextInt(TEAMS.size()));
    long pause = random.nextInt(1_000_000);
    Function<Long, User> loader =
        key -> {
          User user = rows.get(key.intValue()).user;
          loads.incrementAndGet();
          LockSupport.parkNanos(pause);
          return user;
        };
    Predicate<User> byId = user -> user.id() == id;
    Predicate<User> byEmail = user -> user.email().equals(email);
    Function<String, User> loaderByEmail =
        key -> Optional.of(loader.apply(id)).filter(byEmail).orElse(null);
    List<Integer> settled = rows.stream().map(row -> row.settled).toList();

    switch (random.nextInt(8)) {
      case 0 -> judge("get", settled, byId, cache.get(id));
      case 1, 2 -> judge("getOrLoad", settled, byId, cache.getOrLoad(id, loader));
      case 3 -> judge("getBy", settled, byEmail, cache.getBy(BY_EMAIL, email));
      case 4 ->
          judge(
              "getOrLoadBy",
              settled,
              byEmail,
              cache.getOrLoadBy(BY_EMAIL, email, loaderByEmail, User::id));
      case 5 ->
          cache
              .getAllBy(BY_TEAM, team)
              .values()
              .forEach(user -> judge("getAllBy", settled, it -> it.team().equals(team), user));
      case 6 ->
          cache
              .getAllOrLoad(
                  List.of(id, (id + 1) % ROWS),
                  ids -> ids.stream().collect(Collectors.toMap(key -> key, loader)))
              .forEach((key, user) -> judge("getAllOrLoad", settled, it -> it.id() == key, user));
      default -> {
        Versioned<User> found = cache.getVersioned(id);
        if (found != null) {
          judge("getVersioned", settled, byId, found.value());
          noteVersion(found.version(), found.value());
        }
      }
    }
  }

  private void judge(String call, List<Integer> settled, Predicate<User> asked, User answer) {
    if (answer != null) {
      answers.incrementAndGet();
      int least = settled.get((int) answer.id());
      Integer change = rows.get((int) answer.id()).changeByRevision.get(least);
      check(answer.revision() >= least, call + " gave " + answer + " after change " + change);
      check(asked.test(answer), call + " gave the wrong row " + answer);
    }
  }

  private void noteVersion(long version, User user) {
    User earlier = rows.get((int) user.id()).byVersion.putIfAbsent(version, user);
    check(earlier == null || earlier.equals(user), earlier + " and " + user + " share a version");
  }

  private void check(boolean holds, String fault) {
    if (!holds) {
      faults.add(fault);
    }
  }
}
