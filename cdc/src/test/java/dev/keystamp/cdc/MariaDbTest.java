package dev.keystamp.cdc;

import static dev.keystamp.cdc.Rig.cache;
import static dev.keystamp.cdc.Rig.catchUp;
import static dev.keystamp.cdc.Rig.fill;
import static dev.keystamp.cdc.Rig.finding;
import static dev.keystamp.cdc.Rig.prices;
import static dev.keystamp.cdc.Rig.served;
import static dev.keystamp.cdc.Rig.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.KeystampCache;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.Dbms;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;

class MariaDbTest extends FollowingContract {
  MariaDbTest() {
    super(Dbms.MARIADB);
  }

  @Override
  void loseLog() {
    database.execute("flush binary logs");
    String last = database.column("show master status").get(0);
    Await.until(
        "the old logs to go",
        () -> {
          database.execute("purge binary logs to '" + last + "'");
          return database.column("show binary logs").equals(List.of(last));
        });
  }

  @Override
  void holdCommits(boolean held) {
    database.execute(
        "set global rpl_semi_sync_master_wait_point = AFTER_SYNC",
        "set global rpl_semi_sync_master_timeout = 60000",
        "set global rpl_semi_sync_master_enabled = " + held);
  }

  @Override
  boolean isCommitHeld() {
    return !database
        .column("select 1 from information_schema.processlist where info like 'update price%'")
        .isEmpty();
  }

  @Test
  void aPreparedTransactionCountsFromItsCommit() throws SQLException {
    CacheManager manager = rig.follower("cache.prices.max-lag=60s");
    KeystampCache<Long, String> prices = prices(manager);
    catchUp(manager);
    fill(prices, 1L);
    try (Connection writer = database.connect();
        Statement statement = writer.createStatement()) {
      for (String sql :
          List.of(
              "xa start 'x'",
              "update price set cents = 101 where id = 1",
              "xa end 'x'",
              "xa prepare 'x'")) {
        statement.execute(sql);
      }
      Await.until(
          "the feed to stop, or to invalidate",
          () -> status(manager).lag().toMillis() > 1200 || !prices.containsKey(1L));
      prices.getOrLoad(1L, rig::load);
      statement.execute("xa commit 'x'");
    }
    catchUp(manager);

    assertThat(prices.getOrLoad(1L, rig::load)).isEqualTo("101");
  }

  @Test
  void cascadesAndSwappedTablesLeaveNoRowsInTheLogAndClear() {
    database.execute(
        "create table offer (id int primary key, price bigint references price (id) on delete cascade)",
        "create table line (id int primary key, offer int references offer (id) on delete set null)",
        "insert into offer values (1, 1)",
        "insert into line values (1, 1)");
    CacheManager manager = rig.follower();
    KeystampCache<Long, String> lines = cache(manager, "lines", Long.class, "table=line");
    catchUp(manager);
    fill(lines, 1L);
    database.execute("update price set cents = 0");
    catchUp(manager);
    assertThat(served(lines)).containsExactly(1L);
    database.execute("delete from price where id = 1");
    catchUp(manager);
    assertThat(served(lines)).isEmpty();

    fill(lines, 1L);
    database.execute(
        "create table ghost (note text, id int primary key)",
        "rename table line to former, ghost to line");
    catchUp(manager);
    assertThat(served(lines)).isEmpty();
    database.execute("insert into line values ('', 3)");
    catchUp(manager);
    fill(lines, 1L, 2L);
    database.execute("insert into line values ('', 1)");
    catchUp(manager);
    assertThat(served(lines)).containsExactly(2L);
  }

  @Test
  void eachFindingGivesTheStatementThatMendsIt() {
    database.execute(
        "create user app identified by 'secret'",
        "grant select on " + database.name() + ".price to app",
        "set global binlog_format = MIXED");
    CacheManager manager = rig.follower("follow.user=app", "follow.password=secret");
    KeystampCache<Long, String> prices = prices(manager);
    List<String> findings =
        Stream.of("binlog_format is MIXED", "may not read the log", "may not write heartbeats")
            .map(words -> finding(manager, words))
            .toList();
    assertThat(Rig.texts(Following.of(manager).diagnose())).containsAll(findings);
    findings.forEach(rig::obey);
    catchUp(manager);

    fill(prices, 1L, 2L);
    database.execute("delete from price where id = 1");
    catchUp(manager);
    assertThat(served(prices)).containsExactly(2L);
  }
}
