package dev.keystamp.internal.engine.write;

/** What became of one try at a change. */
sealed interface Conclusion<V> {
  /** The caller gets this outcome. */
  record Done<V>(Outcome<V> outcome) implements Conclusion<V> {}

  /** The caller gets this exception. */
  record Failed<V>(RuntimeException cause) implements Conclusion<V> {}

  /** Nothing has happened, and the change has to be decided under its key's lock. */
  record Retry<V>() implements Conclusion<V> {}
}
