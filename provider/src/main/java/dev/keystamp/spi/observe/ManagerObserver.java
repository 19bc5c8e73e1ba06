package dev.keystamp.spi.observe;

/**
 * Follows a manager's caches. It hears of each cache's opening once and of its closing once, in
 * that order, and never two things at a time. Its methods must not block, and must not open or
 * close a cache.
 */
public interface ManagerObserver {

  /** The cache is open, and may have been for a while. */
  void opened(ObservedCache cache);

  /**
   * The cache is closed, or no longer observed. It is the object that {@link #opened} was given.
   */
  void closed(ObservedCache cache);

  /** Nothing more will be heard: the manager has closed, or the observer was removed. */
  default void ended() {}
}
