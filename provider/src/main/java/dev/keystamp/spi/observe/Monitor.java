package dev.keystamp.spi.observe;

import java.time.Duration;
import javax.cache.CacheManager;

/** One manager's caches and connections, as metrics and health checks see them. */
public interface Monitor {

  /**
   * Returns the monitor of a manager.
   *
   * @throws IllegalArgumentException if the manager is not Keystamp's
   */
  static Monitor of(CacheManager manager) {
    return manager.unwrap(Monitor.class);
  }

  /**
   * Tells the observer of the caches that are open now, and of all later ones. That includes those
   * of integrations, such as Hibernate's regions. Adding an observer again changes nothing.
   */
  void observe(ManagerObserver observer);

  /** Tells the observer that each open cache is closed, and then that it has ended. */
  void stopObserving(ManagerObserver observer);

  /** Asks every master whether it answers. A failure is part of the result, and is not thrown. */
  Health health();

  /**
   * Asks all managers that use this prefix how their caches fare. They answer within about a
   * second.
   *
   * @param patience how long to wait for those that do not; it waits 30 seconds at most
   * @throws dev.keystamp.RedisAccessException if Redis fails
   */
  Fleet fleet(Duration patience);

  /** Tells whether the circuit breaker of any node is open, without a call to Redis. */
  boolean breakerOpen();
}
