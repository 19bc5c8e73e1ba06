package dev.keystamp.spring;

import static dev.keystamp.spring.Apps.await;
import static dev.keystamp.spring.Apps.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.ChildJvm;
import dev.keystamp.testkit.Database;
import dev.keystamp.testkit.Dbms;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** Two applications on one real database. A writes, and B must never serve what A has replaced. */
class TwoApplicationsTest {
  @RegisterExtension static final RedisExtension<RedisServer> redis = RedisExtension.server();

  private static final String HASTY = "keystamp.timeout=300ms";
  private static final Map<Dbms, Database> DATABASES = new EnumMap<>(Dbms.class);
  private static final List<Pair> PAIRS = new ArrayList<>();

  /** The first two belong to the JVM that dies. */
  private static final AtomicLong IDS = new AtomicLong(2);

  private record Pair(Dbms dbms, Bank.Outer outer, Bank a, Bank b) {
    Bank another(String redisUrl, String... settings) {
      return bank(redisUrl, dbms, outer, settings);
    }

    /** A row that B has cached. */
    long cachedRow() {
      long id = IDS.incrementAndGet();
      b.password(id);
      assertThat(b.cached(id)).isEqualTo("old");
      return id;
    }

    @Override
    public String toString() {
      return dbms + ", outer advice " + outer;
    }
  }

  private static Bank bank(String redisUrl, Dbms dbms, Bank.Outer outer, String... settings) {
    String url = DATABASES.get(dbms).url();
    return new Bank(
        redisUrl,
        url,
        outer,
        Stream.concat(Stream.of(Bank.prefixFor(url)), Stream.of(settings)).toArray(String[]::new));
  }

  @BeforeAll
  static void start() {
    String rows =
        IntStream.rangeClosed(1, 999)
            .mapToObj("(%d, 'old')"::formatted)
            .collect(Collectors.joining(","));
    for (Dbms dbms : Dbms.values()) {
      Database database = dbms.newDatabase();
      database.execute(
          "create table account (id bigint primary key, password varchar(20))",
          "insert into account values " + rows);
      DATABASES.put(dbms, database);
      Bank first = bank(redis.url(), dbms, Bank.Outer.CACHE);
      Bank second = bank(redis.url(), dbms, Bank.Outer.TRANSACTION);
      PAIRS.add(new Pair(dbms, Bank.Outer.CACHE, first, second));
      PAIRS.add(new Pair(dbms, Bank.Outer.TRANSACTION, second, first));
    }
  }

  @AfterAll
  static void stop() {
    PAIRS.forEach(pair -> pair.a().close());
  }

  static List<Pair> pairs() {
    return PAIRS;
  }

  /** Each database and each order once, for the tests that wait for a time-out. */
  static List<Pair> twoPairs() {
    return List.of(PAIRS.get(0), PAIRS.get(3));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void aReadBetweenTheCommitAndTheEvictionGetsTheNewRow(Pair pair) {
    Bank a = pair.a();
    Map<String, LongConsumer> writers =
        Map.of(
            "evict", id -> a.accounts.change(id, "new"),
            "put", id -> a.accounts.replace(id, "new"),
            "put by the result", id -> a.accounts.save(id, "new"),
            "clear", id -> a.accounts.changeAndClear(id, "new"),
            "JCache's annotation", id -> a.accounts.changeByJCache(id, "new"),
            "the repository commits", id -> a.accounts.changeThroughRepository(id, "new"),
            "the caller's transaction",
                id -> a.transaction().executeWithoutResult(tx -> a.accounts.change(id, "new")),
            "a transaction apart from one that rolls back",
                id ->
                    a.transaction()
                        .executeWithoutResult(
                            tx -> {
                              a.accounts.changeApart(id, "new");
                              tx.setRollbackOnly();
                            }));
    writers.forEach(
        (how, writer) -> {
          long id = pair.cachedRow();
          List<String> read = new ArrayList<>();
          a.atNextCommit(() -> read.add(pair.b().password(id)));
          writer.accept(id);
          read.add(pair.b().password(id));
          assertThat(read).as(how).containsExactly("new", "new");
          assertThat(pair.b().cached(id)).as(how).isEqualTo("new");
        });
  }

  @Test
  void aWriterThatDiesAfterItsCommitLeavesNothingOld() {
    for (Pair pair : PAIRS) {
      pair.b().password(pair.outer().ordinal() + 1);
      assertThat(pair.b().cached(pair.outer().ordinal() + 1)).isEqualTo("old");
    }
    try (ChildJvm writer =
        ChildJvm.start(
            Bank.class,
            redis.url(),
            DATABASES.get(Dbms.POSTGRESQL).url(),
            DATABASES.get(Dbms.MARIADB).url())) {
      assertThat(writer.readLine()).isEqualTo("committed");
      writer.kill();
    }
    assertThat(PAIRS)
        .extracting(pair -> pair.b().password(pair.outer().ordinal() + 1))
        .containsOnly("new");
  }

  @ParameterizedTest
  @MethodSource("twoPairs")
  void aWriterThatLosesRedisAfterItsCommitLeavesNothingOld(Pair pair) {
    long id = pair.cachedRow();
    try (FaultProxy network = FaultProxy.start(redis.get());
        Bank a = pair.another(network.url())) {
      a.atNextCommit(network::cut);
      a.accounts.change(id, "new");
      assertThat(pair.b().password(id)).isEqualTo("new");
      network.heal();
    }
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void aRowFromAnOlderSnapshotIsNotStored(Pair pair) {
    Accounts b = pair.b().accounts;
    for (LongFunction<Accounts.Account> read :
        List.<LongFunction<Accounts.Account>>of(b::find, b::findOnce)) {
      for (boolean readOnly : List.of(true, false)) {
        long id = IDS.incrementAndGet();
        TransactionTemplate snapshot = pair.b().transaction();
        snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
        snapshot.setReadOnly(readOnly);
        snapshot.executeWithoutResult(
            tx -> {
              b.query(id);
              Apps.elsewhere(() -> pair.a().accounts.change(id, "new"));
              assertThat(read.apply(id).password()).isEqualTo("old");
            });
        assertThat(pair.b().password(id)).isEqualTo("new");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void putsThatReachRedisInTheOtherOrderLeaveTheLastCommit(Pair pair) {
    List<BiConsumer<Accounts, Long>> puts =
        List.of((on, id) -> on.replace(id, "first"), (on, id) -> on.save(id, "first"));
    for (BiConsumer<Accounts, Long> put : puts) {
      long id = pair.cachedRow();
      pair.a().atNextCommit(() -> Apps.elsewhere(() -> pair.b().accounts.replace(id, "second")));
      put.accept(pair.a().accounts, id);
      assertThat(pair.b().password(id)).isEqualTo("second");
    }
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void aPutWithoutARivalIsStored(Pair pair) {
    long byArgument = pair.cachedRow();
    long byResult = pair.cachedRow();
    pair.a().accounts.replace(byArgument, "new");
    pair.a().accounts.save(byResult, "new");
    assertThat(List.of(byArgument, byResult)).extracting(pair.b()::cached).containsOnly("new");
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void syncSharesNoUncommittedRow(Pair pair) {
    long id = IDS.incrementAndGet();
    Accounts a = pair.a().accounts;
    pair.a()
        .transaction()
        .executeWithoutResult(
            tx -> {
              a.update(id, "dirty");
              assertThat(a.findOnce(id).password()).isEqualTo("dirty");
              assertThat(await(inBackground(() -> pair.b().accounts.findOnce(id))).password())
                  .isEqualTo("old");
              tx.setRollbackOnly();
            });
    assertThat(pair.b().password(id)).isEqualTo("old");
  }

  @Test
  void aDirtyReadIsNotStored() {
    Pair pair = PAIRS.get(3);
    long id = IDS.incrementAndGet();
    TransactionTemplate dirty = pair.b().transaction();
    dirty.setIsolationLevel(TransactionDefinition.ISOLATION_READ_UNCOMMITTED);
    pair.a()
        .transaction()
        .executeWithoutResult(
            tx -> {
              pair.a().accounts.change(id, "dirty");
              Accounts.Account read =
                  await(inBackground(() -> dirty.execute(t -> pair.b().accounts.find(id))));
              assertThat(read.password()).isEqualTo("dirty");
              tx.setRollbackOnly();
            });
    assertThat(pair.b().password(id)).isEqualTo("old");
  }

  @ParameterizedTest
  @MethodSource("twoPairs")
  void aCommitWhileRedisIsFrozenOutlivesItsApplication(Pair pair) {
    long id = IDS.incrementAndGet();
    // Through a proxy that is then cut, so that no command of A's waits in Redis for the thaw.
    try (RedisServer server = RedisServer.start();
        FaultProxy network = FaultProxy.start(server);
        Bank b = pair.another(server.url(), "keystamp.timeout=1s")) {
      try (Bank a = pair.another(network.url(), "keystamp.timeout=1s")) {
        Await.until("both to have cached", () -> isShared(id, a, b));
        server.freeze();
        network.cut();
        a.accounts.change(id, "new");
        assertThat(b.password(id)).isEqualTo("new");
      }
      server.thaw();
      Await.until(
          "B to cache again",
          () -> {
            assertThat(b.password(id)).isEqualTo("new");
            return "new".equals(b.cached(id));
          });
    }
  }

  private static boolean isShared(long id, Bank a, Bank b) {
    return b.password(id).equals(a.cached(id)) && b.cached(id) != null;
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void unchangedKeysAreStoredFromInsideATransaction(Pair pair) {
    for (boolean readOnly : List.of(true, false)) {
      long plain = IDS.incrementAndGet();
      long sync = IDS.incrementAndGet();
      long changed = IDS.incrementAndGet();
      TransactionTemplate transaction = pair.b().transaction();
      transaction.setReadOnly(readOnly);
      transaction.executeWithoutResult(
          tx -> {
            Apps.elsewhere(() -> pair.a().accounts.change(changed, "new"));
            pair.b().accounts.find(plain);
            pair.b().accounts.findOnce(sync);
          });
      assertThat(List.of(plain, sync)).extracting(pair.b()::cached).containsOnly("old");
    }
  }

  @ParameterizedTest
  @MethodSource("twoPairs")
  void aCommitFailsOverTheCacheOnlyIfAskedTo(Pair pair) {
    long id = IDS.incrementAndGet();
    try (FaultProxy network = FaultProxy.start(redis.get())) {
      network.cut();
      try (Bank a = pair.another(network.url(), HASTY);
          Bank strict = pair.another(network.url(), HASTY, "keystamp.defaults.on-outage=throw")) {
        Cache cache = a.context.getBean(CacheManager.class).getCache("accounts");
        a.transaction()
            .executeWithoutResult(
                tx -> {
                  a.accounts.replace(id, "new");
                  cache.evictIfPresent(id);
                  cache.invalidate();
                });
        assertThat(a.accounts.query(id).password()).isEqualTo("new");
        a.accounts.changeThroughRepository(id, "newer");

        assertThatThrownBy(() -> strict.accounts.change(id, "refused"))
            .isInstanceOf(RedisUnavailableException.class);
        assertThat(a.accounts.query(id).password()).isEqualTo("newer");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("twoPairs")
  void aTransactionWaitsForTwoTripsHoweverManyKeysItChanges(Pair pair) {
    try (FaultProxy network = FaultProxy.start(redis.get());
        Bank a = pair.another(network.url())) {
      a.accounts.replace(pair.cachedRow(), "warm");
      Cache others = a.context.getBean(CacheManager.class).getCache("others");
      a.transaction().executeWithoutResult(tx -> others.put(0L, "warm"));
      for (int keys : List.of(1, 100)) {
        List<Long> ids = Stream.generate(IDS::incrementAndGet).limit(keys).toList();
        Consumer<TransactionStatus> work =
            tx -> {
              ids.forEach(id -> a.accounts.replace(id, "new"));
              ids.forEach(others::evict);
            };
        assertThat(network.roundTrips(() -> a.transaction().executeWithoutResult(work)))
            .isEqualTo(2);
        assertThat(ids).extracting(pair.b()::cached).containsOnly("new");
      }
      long id = pair.cachedRow();
      assertThat(network.roundTrips(() -> a.accounts.change(id, "new"))).isEqualTo(2);
      a.password(id);
      assertThat(a.cached(id)).isEqualTo("new");
      assertThat(network.roundTrips(() -> a.transaction().execute(tx -> a.accounts.find(id))))
          .as("a transaction with one hit")
          .isOne();
      assertThat(network.roundTrips(() -> a.transaction().execute(tx -> a.accounts.query(id))))
          .as("a transaction that uses no cache")
          .isZero();
    }
  }
}
