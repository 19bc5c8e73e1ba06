package dev.keystamp.faults.following;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A writer that knows only SQL, and readers that check the bound. Each row is cached ahead of time
 * and replaced just once, so no later change can hide an invalidation that was lost.
 */
final class SqlWorkload implements AutoCloseable {
  private static final int ROWS = 20_000;
  private static final int AHEAD = 100;

  private final Database database;
  private final Duration bound;
  private final AtomicLongArray replacedAt = new AtomicLongArray(ROWS);
  private final AtomicInteger next = new AtomicInteger();
  private final Set<String> violations = ConcurrentHashMap.newKeySet();
  private final List<AtomicLong> sweeps = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> running = new ArrayList<>();
  private volatile boolean closed;

  /** One round of work on a connection that may break. */
  private interface Step {
    void run(Statement statement) throws SQLException;
  }

  SqlWorkload(Database database, Duration bound) {
    this.database = database;
    this.bound = bound;
    database.execute(
        "create table item (id bigint primary key, replaced boolean default false)",
        IntStream.range(0, ROWS)
            .mapToObj(id -> "(" + id + ")")
            .collect(Collectors.joining(",", "insert into item (id) values ", "")));
  }

  void startWriter() {
    repeat(
        statement -> {
          int id = next.get();
          statement.execute("update item set replaced = true where id = " + id);
          replacedAt.set(id, System.nanoTime());
          next.incrementAndGet();
        });
  }

  void startReader(KeystampCache<Long, Boolean> cache) {
    AtomicLong lastSweep = new AtomicLong(System.nanoTime());
    sweeps.add(lastSweep);
    repeat(
        statement -> {
          Set<Long> ids =
              LongStream.range(0, next.get() + AHEAD).boxed().collect(Collectors.toSet());
          long began = System.nanoTime();
          check(cache.getAll(ids), began);
          check(cache.getAllOrLoad(ids, missing -> load(statement, missing)), began);
          lastSweep.set(began);
        });
  }

  private void check(Map<Long, Boolean> rows, long began) {
    rows.forEach(
        (id, replaced) -> {
          long at = replacedAt.get(id.intValue());
          if (!replaced && at != 0 && began - at > bound.toNanos()) {
            violations.add("row " + id);
          }
        });
  }

  private static Map<Long, Boolean> load(Statement statement, Collection<? extends Long> ids) {
    String list = ids.stream().map(String::valueOf).collect(Collectors.joining(","));
    Map<Long, Boolean> loaded = new HashMap<>();
    try (ResultSet rows =
        statement.executeQuery("select id, replaced from item where id in (" + list + ")")) {
      while (rows.next()) {
        loaded.put(rows.getLong(1), rows.getBoolean(2));
      }
      return loaded;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private void repeat(Step step) {
    running.add(
        threads.submit(
            () -> {
              while (!closed) {
                try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                  while (!closed) {
                    step.run(statement);
                    Thread.sleep(40);
                  }
                } catch (SQLException | RuntimeException e) {
                  if (!isTheDatabases(e)) {
                    throw e;
                  }
                  Thread.sleep(40);
                }
              }
              return null;
            }));
  }

  private static boolean isTheDatabases(@Nullable Throwable failure) {
    return failure != null
        && (failure instanceof SQLException || isTheDatabases(failure.getCause()));
  }

  /** Returns once another row has been replaced, and each reader has read it after the bound. */
  void outlastBound() {
    int id = next.get() + 1;
    Await.until("a write", () -> next.get() > id);
    long due = replacedAt.get(id) + bound.toNanos();
    Await.until("the readers", () -> sweeps.stream().allMatch(each -> each.get() - due > 0));
  }

  /** The rows that were read in their old state after the bound. */
  Set<String> violations() {
    return violations;
  }

  @Override
  public void close() {
    closed = true;
    threads.shutdown();
    assertThat(running).allSatisfy(each -> assertThat(each).succeedsWithin(Duration.ofSeconds(45)));
  }
}
