package dev.keystamp.spring;

import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheRemove;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** A service on a real table, with each way of combining a change and its eviction. */
class Accounts {
  record Account(long id, String password) {}

  private final JdbcTemplate table;
  private final TransactionTemplate repository;

  Accounts(JdbcTemplate table, PlatformTransactionManager transactions) {
    this.table = table;
    this.repository = new TransactionTemplate(transactions);
  }

  @Cacheable("accounts")
  public Account find(long id) {
    return query(id);
  }

  @Cacheable(cacheNames = "accounts", sync = true)
  public Account findOnce(long id) {
    return query(id);
  }

  @Transactional
  @CacheEvict(cacheNames = "accounts", key = "#p0")
  public void change(long id, String password) {
    update(id, password);
  }

  @Transactional(propagation = Propagation.REQUIRES_NEW)
  @CacheEvict(cacheNames = "accounts", key = "#p0")
  public void changeApart(long id, String password) {
    update(id, password);
  }

  @CacheEvict(cacheNames = "accounts", key = "#p0")
  public void changeThroughRepository(long id, String password) {
    repository.executeWithoutResult(status -> update(id, password));
  }

  @Transactional
  @CacheEvict(cacheNames = "accounts", allEntries = true)
  public void changeAndClear(long id, String password) {
    update(id, password);
  }

  @Transactional
  @CacheRemove(cacheName = "accounts")
  public void changeByJCache(@CacheKey long id, String password) {
    update(id, password);
  }

  @Transactional
  @CachePut(cacheNames = "accounts", key = "#p0")
  public Account replace(long id, String password) {
    return update(id, password);
  }

  @Transactional
  @CachePut(cacheNames = "accounts", key = "#result.id")
  public Account save(long id, String password) {
    return update(id, password);
  }

  public Account query(long id) {
    return new Account(
        id, table.queryForObject("select password from account where id = ?", String.class, id));
  }

  public Account update(long id, String password) {
    table.update("update account set password = ? where id = ?", password, id);
    return new Account(id, password);
  }
}
