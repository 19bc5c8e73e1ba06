package dev.keystamp.spring;

import static dev.keystamp.spring.Apps.await;
import static dev.keystamp.spring.Apps.inBackground;

import com.zaxxer.hikari.HikariDataSource;
import dev.keystamp.testkit.Database;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

/** One application with {@link Accounts}, whose commits a test can stop at. */
final class Bank implements AutoCloseable {
  /** Which of the two pieces of advice is the outer one. */
  enum Outer {
    CACHE(CacheOutside.class),
    TRANSACTION(TransactionOutside.class);

    final Class<?> configuration;

    Outer(Class<?> configuration) {
      this.configuration = configuration;
    }
  }

  @EnableCaching(proxyTargetClass = true, order = 1)
  @EnableTransactionManagement(order = 2)
  static class CacheOutside {}

  @EnableCaching(proxyTargetClass = true, order = 2)
  @EnableTransactionManagement(order = 1)
  static class TransactionOutside {}

  final Accounts accounts;
  final AnnotationConfigApplicationContext context;
  private final AtomicReference<Runnable> afterCommit = new AtomicReference<>(() -> {});

  Bank(String redis, String database, Outer outer, String... settings) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(database);
    pool.setUsername(Database.USER);
    pool.setPassword(Database.PASSWORD);
    pool.setMinimumIdle(0);
    context = Apps.unstarted(redis, settings);
    context.registerBean(HikariDataSource.class, () -> pool);
    context.registerBean(JdbcTemplate.class, () -> new JdbcTemplate(pool));
    context.registerBean(
        DataSourceTransactionManager.class,
        () ->
            new DataSourceTransactionManager(pool) {
              @Override
              protected void doCommit(DefaultTransactionStatus status) {
                super.doCommit(status);
                afterCommit.getAndSet(() -> {}).run();
              }
            });
    context.register(outer.configuration, Accounts.class);
    context.refresh();
    accounts = context.getBean(Accounts.class);
  }

  /** Runs this when the database has made the next commit, and before Spring hears of it. */
  void atNextCommit(Runnable action) {
    afterCommit.set(action);
  }

  TransactionTemplate transaction() {
    return new TransactionTemplate(context.getBean(PlatformTransactionManager.class));
  }

  /** Through the cache, on a thread that has no transaction. */
  String password(long id) {
    return await(inBackground(() -> accounts.find(id).password()));
  }

  /** The password that the cache holds, or null. */
  String cached(long id) {
    return Apps.cached(context, "accounts", id) instanceof Accounts.Account account
        ? account.password()
        : null;
  }

  @Override
  public void close() {
    context.close();
  }

  /**
   * Takes Redis's URL and those of databases. In each it changes the accounts 1 and 2, one for each
   * order of the advice, and never gets past the commit.
   */
  public static void main(String[] urls) {
    for (String database : List.of(urls).subList(1, urls.length)) {
      for (Outer outer : Outer.values()) {
        Bank bank = new Bank(urls[0], database, outer, prefixFor(database));
        CompletableFuture<Void> committed = new CompletableFuture<>();
        bank.atNextCommit(
            () -> {
              committed.complete(null);
              new CompletableFuture<>().join();
            });
        inBackground(() -> bank.accounts.replace(outer.ordinal() + 1, "new"));
        await(committed);
      }
    }
    System.out.println("committed");
    new CompletableFuture<>().join();
  }

  /** Keeps the entries of the two databases apart. */
  static String prefixFor(String database) {
    return "keystamp.prefix=" + database.split(":")[1];
  }
}
