package dev.keystamp.internal.store.history;

/** What a cache does with a partition that was last used in another history. */
public enum HistoryPolicy {
  CLEAR,
  KEEP,
  /** Uses it as it is and leaves the decision to others, as a tool must. */
  IGNORE
}
