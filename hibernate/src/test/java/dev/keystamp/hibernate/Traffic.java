package dev.keystamp.hibernate;

import dev.keystamp.hibernate.Model.Item;
import jakarta.persistence.EntityManager;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.SessionEventListener;
import redis.clients.jedis.Jedis;

/**
 * One JVM's share of a stress test. Each item has one writer, whose stock only grows, and which
 * notes in Redis what it has committed. A read is stale if it is behind a note read before it.
 */
final class Traffic {
  static final int ITEMS = 4;

  private static final int THREADS = 2;
  private static final int ROUNDS = 15;
  private static final int READS_PER_ROUND = 80;

  /** Leaves writers time to get between a load and its store. */
  private static final SessionEventListener DAWDLING =
      new SessionEventListener() {
        @Override
        public void cachePutStart() {
          LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
      };

  record Result(long stale, long reads, long misses) {
    static Result parse(String line) {
      long[] numbers = Stream.of(line.split(" ")).mapToLong(Long::parseLong).toArray();
      return new Result(numbers[0], numbers[1], numbers[2]);
    }

    String line() {
      return stale + " " + reads + " " + misses;
    }

    Result plus(Result other) {
      return new Result(stale + other.stale, reads + other.reads, misses + other.misses);
    }
  }

  private final App app;
  private final String redis;
  private final long firstId;
  private final AtomicLong stale = new AtomicLong();
  private final AtomicLong reads = new AtomicLong();
  private final AtomicLong misses = new AtomicLong();

  Traffic(App app, String redis, long firstId) {
    this.app = app;
    this.redis = redis;
    this.firstId = firstId;
  }

  Result run(int jvm) {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      IntStream.range(0, THREADS)
          .mapToObj(
              thread -> CompletableFuture.runAsync(() -> work(jvm * THREADS + thread), threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdownNow();
    }
    return new Result(stale.get(), reads.get(), misses.get());
  }

  private void work(int writer) {
    Random random = new Random(writer);
    try (Jedis notes = new Jedis(URI.create(redis))) {
      for (int round = 1; round <= ROUNDS; round++) {
        write(notes, firstId + writer, round);
        for (int i = 0; i < READS_PER_ROUND; i++) {
          check(notes, firstId + random.nextInt(ITEMS), i % 3 == 0, i % 2 == 0);
        }
      }
    }
  }

  /** A note is the least stock that a read may find, negated while the row may be absent. */
  private void write(Jedis notes, long id, int round) {
    int stock = 2 * round + 1;
    if (round % 7 == 0) {
      notes.set("note" + id, Integer.toString(-note(notes, id)));
      app.write(session -> session.remove(session.find(Item.class, id)));
      notes.set("note" + id, Integer.toString(-stock));
      check(notes, id, false, false);
      app.write(session -> session.persist(new Item(id, stock)));
    } else if (round % 3 == 0) {
      // The first empties the cache, so that the second meets loads in flight.
      app.write(session -> App.bulkSetStock(session, id, stock - 1));
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
      app.write(session -> App.bulkSetStock(session, id, stock));
    } else {
      app.setStock(id, stock);
    }
    notes.set("note" + id, Integer.toString(stock));
  }

  private static int note(Jedis notes, long id) {
    return Integer.parseInt(Objects.requireNonNullElse(notes.get("note" + id), "1"));
  }

  private void check(Jedis notes, long id, boolean byQuery, boolean inTransaction) {
    Function<Session, Integer> read =
        session -> {
          session.addEventListeners(DAWDLING);
          return byQuery ? listed(session, id) : App.stock(id).apply(session);
        };
    AtomicReference<Integer> found = new AtomicReference<>();
    int before = note(notes, id);
    List<String> sql =
        app.sqlOf(
            () -> {
              if (inTransaction) {
                app.write(session -> found.set(read.apply(session)));
              } else {
                found.set(app.read(read));
              }
            });
    boolean behind =
        found.get() == null
            ? before > 0 && note(notes, id) == before
            : found.get() < Math.abs(before);
    stale.addAndGet(behind ? 1 : 0);
    misses.addAndGet(sql.isEmpty() ? 0 : 1);
    reads.incrementAndGet();
  }

  private static Integer listed(EntityManager session, long id) {
    return session
        .createQuery("select id, stock from Item", Object[].class)
        .setHint("org.hibernate.cacheable", true)
        .getResultList()
        .stream()
        .filter(row -> row[0].equals(id))
        .map(row -> (Integer) row[1])
        .findAny()
        .orElse(null);
  }
}
