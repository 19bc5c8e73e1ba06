package dev.keystamp.faults;

import static dev.keystamp.faults.Call.NOTHING;

import dev.keystamp.Change;
import dev.keystamp.KeystampCache;
import dev.keystamp.Versioned;
import dev.keystamp.faults.Caches.Count;
import dev.keystamp.faults.Call.Op;
import dev.keystamp.faults.Call.Outcome;
import dev.keystamp.faults.Call.Space;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import javax.cache.CacheException;

/**
 * One thread of mixed work. It reads every key, but in the plain and the indexed cache it writes
 * only its own, which gives each key's writes an order.
 */
final class Worker {
  private static final int SEATS = Fleet.SIZE * Client.WORKERS;
  private static final int COUNTERS = 4;
  private static final int LOADED_KEYS = 5;
  private static final int READS_BETWEEN = 3;
  private static final long PACE_NANOS = 1_000_000;
  private static final long SLOW_LOAD_NANOS = 15_000_000;

  private final Caches caches;
  private final Database database;
  private final Recorder history;
  private final Ambush ambush;
  private final int seat;
  private final SplittableRandom random;

  Worker(Caches caches, Database database, Recorder history, Ambush ambush, int seat, long seed) {
    this.caches = caches;
    this.database = database;
    this.history = history;
    this.seat = seat;
    this.ambush = ambush;
    this.random = new SplittableRandom(seed);
  }

  void run(BooleanSupplier wanted) {
    while (wanted.getAsBoolean() && history.hasRoom()) {
      switch (Space.values()[random.nextInt(Space.values().length)]) {
        case PLAIN -> useOwnRows(Space.PLAIN, caches.plain());
        case INDEXED -> useIndexes();
        case LOADED -> useDatabase();
        case COUNTERS -> count();
      }
      for (int i = 0; i < READS_BETWEEN; i++) {
        glance();
      }
      LockSupport.parkNanos(PACE_NANOS);
    }
  }

  /** Most calls to a cache are plain reads. */
  private void glance() {
    int key = random.nextInt(Database.KEYS);
    boolean plain = random.nextBoolean();
    KeystampCache<Integer, Row> cache = plain ? caches.plain() : caches.indexed();
    Space space = plain ? Space.PLAIN : Space.INDEXED;
    call(Op.READ, space, key, NOTHING, () -> found(cache.get(key), key, NOTHING));
  }

  private void useOwnRows(Space space, KeystampCache<Integer, Row> cache) {
    int dice = random.nextInt(100);
    int any = random.nextInt(Database.KEYS);
    int own = ownKey();
    if (dice < 40) {
      call(Op.READ, space, any, NOTHING, () -> found(cache.getVersioned(any), any));
    } else if (dice < 60) {
      Set<Integer> keys = someKeys();
      call(Op.READ, space, NOTHING, NOTHING, () -> cache.getAll(keys).forEach(this::alsoFound));
    } else if (dice < 85) {
      Row row = Row.moving(own, database.update(space, own));
      call(
          Op.PUT,
          space,
          own,
          row.revision(),
          () -> history.note(row.revision(), cache.putVersioned(own, row)));
    } else if (dice < 91) {
      call(Op.BULK, space, NOTHING, NOTHING, () -> cache.putAll(newOwnRows(space)));
    } else if (dice < 99 || random.nextInt(4) > 0) {
      call(Op.REMOVE, space, own, NOTHING, () -> cache.remove(own));
    } else {
      call(Op.CLEAR, space, NOTHING, NOTHING, cache::clear);
    }
  }

  private Map<Integer, Row> newOwnRows(Space space) {
    Map<Integer, Row> rows = new HashMap<>();
    for (int key = seat; key < Database.KEYS; key += SEATS) {
      Row row = Row.moving(key, database.update(space, key));
      history.part(Op.PUT, key, row.revision());
      rows.put(key, row);
    }
    return rows;
  }

  private void useIndexes() {
    KeystampCache<Integer, Row> cache = caches.indexed();
    int dice = random.nextInt(200);
    int team = random.nextInt(Row.TEAMS);
    if (dice < 100) {
      useOwnRows(Space.INDEXED, cache);
    } else if (dice < 190) {
      String email = Row.emailOf(random.nextInt(Database.KEYS), random.nextInt(2));
      call(Op.READ, Space.INDEXED, NOTHING, NOTHING, () -> readByEmail(email));
    } else if (dice < 199) {
      call(Op.READ, Space.INDEXED, NOTHING, NOTHING, () -> readByTeam(team));
    } else {
      call(
          Op.REMOVE_TEAM, Space.INDEXED, team, NOTHING, () -> cache.removeAllBy(Row.BY_TEAM, team));
    }
  }

  private void readByEmail(String email) {
    Row row = caches.indexed().getBy(Row.BY_EMAIL, email);
    if (row != null) {
      require(row.email().equals(email), row, email);
      alsoFound(row.key(), row);
    }
  }

  private void readByTeam(int team) {
    caches
        .indexed()
        .getAllBy(Row.BY_TEAM, team)
        .forEach(
            (key, row) -> {
              require(row.team() == team, row, team);
              alsoFound(key, row);
            });
  }

  private void useDatabase() {
    KeystampCache<Integer, Row> cache = caches.loaded();
    int dice = random.nextInt(100);
    int key = random.nextInt(LOADED_KEYS);
    if (dice < 10) {
      change(key);
      return;
    } else if (dice < 25) {
      long revision = database.update(Space.LOADED, key);
      call(Op.INVALIDATE, Space.LOADED, key, revision, () -> dropSomehow(key));
      return;
    }
    call(
        Op.LOAD,
        Space.LOADED,
        key,
        NOTHING,
        () -> {
          Row row =
              dice < 85
                  ? cache.getOrLoad(key, this::load)
                  : cache.getOrLoadBy(Row.BY_EMAIL, "" + key, email -> load(key), Row::key);
          require(row != null, null, key);
          found(row, key, NOTHING);
        });
  }

  /** The history has the call end at its commit, from which on nobody may read the old row. */
  private void change(int key) {
    history.begin(Op.COMMIT, Space.LOADED, key, NOTHING, System.nanoTime());
    Change change;
    try {
      change = caches.changed().changing(key);
    } catch (CacheException e) {
      history.end(Outcome.FAILED);
      return;
    }
    try (change) {
      history.note(database.update(Space.LOADED, key), NOTHING);
      history.end(Outcome.OK);
      ambush.pass(Ambush.Prey.WRITER);
    }
  }

  private void dropSomehow(int key) {
    switch (random.nextInt(40)) {
      case 0 -> caches.loaded().clear();
      case 1 -> caches.loaded().removeAllBy(Row.BY_TEAM, key % Row.TEAMS);
      default -> caches.loaded().invalidate(key);
    }
  }

  /** Some loads dawdle after their read, so that an update overtakes them. */
  private Row load(int key) {
    Row row = Row.settled(key, database.revision(Space.LOADED, key));
    ambush.pass(Ambush.Prey.LOADER);
    if (random.nextInt(3) == 0) {
      LockSupport.parkNanos(SLOW_LOAD_NANOS);
    }
    return row;
  }

  private void count() {
    int key = random.nextInt(COUNTERS);
    switch (random.nextInt(4)) {
      case 0 -> call(Op.INCREMENT, Space.COUNTERS, key, NOTHING, () -> increment(key));
      case 1 -> swap(COUNTERS + key);
      default -> useOwnRows(Space.PLAIN, caches.plain());
    }
  }

  private void increment(int key) {
    AtomicInteger runs = new AtomicInteger();
    caches
        .counters()
        .invoke(
            key,
            (entry, arguments) -> {
              runs.incrementAndGet();
              entry.setValue(after(entry.getValue()));
              ambush.pass(Ambush.Prey.PROCESSOR);
              return null;
            });
    require(runs.get() == 1, runs + " runs of a processor", "one");
  }

  private void swap(int key) {
    KeystampCache<Integer, Count> cache = caches.counters();
    call(
        Op.SWAP,
        Space.COUNTERS,
        key,
        NOTHING,
        () -> {
          Versioned<Count> seen = cache.getVersioned(key);
          boolean won =
              seen == null
                  ? cache.putIfAbsent(key, after(null))
                  : cache.replaceIfVersion(key, seen.version(), after(seen.value()));
          if (!won) {
            history.note(NOTHING, NOTHING);
          }
        });
  }

  private Count after(Count count) {
    Count next =
        count == null
            ? new Count(random.nextLong(), 1)
            : new Count(count.lineage(), count.count() + 1);
    history.note(next.count(), next.lineage());
    return next;
  }

  private void found(Versioned<Row> versioned, int key) {
    if (versioned != null) {
      found(versioned.value(), key, versioned.version());
    }
  }

  private void found(Row row, int key, long version) {
    if (row != null) {
      require(row.key() == key && row.intact(), row, key);
      history.note(row.revision(), version);
    }
  }

  private void alsoFound(int key, Row row) {
    require(row.key() == key && row.intact(), row, key);
    history.part(Op.READ, key, row.revision());
  }

  private static void require(boolean right, Object got, Object wanted) {
    if (!right) {
      throw new IllegalStateException("Got " + got + " for " + wanted);
    }
  }

  private int ownKey() {
    return seat + SEATS * random.nextInt(Database.KEYS / SEATS);
  }

  private Set<Integer> someKeys() {
    return random.ints(6, 0, Database.KEYS).boxed().collect(Collectors.toSet());
  }

  /** A write may fail in an outage. A read must miss instead. */
  private void call(Op op, Space space, int key, long value, Runnable body) {
    history.begin(op, space, key, value, System.nanoTime());
    try {
      body.run();
      history.end(Outcome.OK);
    } catch (RuntimeException e) {
      boolean allowed = e instanceof CacheException && op != Op.READ && op != Op.LOAD;
      history.end(allowed ? Outcome.FAILED : Outcome.WRONG);
      if (!allowed) {
        e.printStackTrace();
      }
    }
  }
}
