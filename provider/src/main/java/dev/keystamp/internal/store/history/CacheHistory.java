package dev.keystamp.internal.store.history;

/**
 * How one cache deals with a Redis that has gone back in time.
 *
 * @param littered is told when entries have been ended, which are then still to be deleted
 */
public record CacheHistory(Histories histories, HistoryPolicy policy, Runnable littered) {}
