package dev.keystamp.testkit;

/** One way in which a rented Redis differs from the server that people install. */
public enum Restriction {
  /** {@code CONFIG}, {@code KEYS}, {@code DEBUG} and functions are unknown commands. */
  NO_ADMIN_COMMANDS,
  /** {@code WAIT} is an unknown command. */
  NO_WAIT,
  /** {@code HELLO 3} is refused. */
  NO_RESP3,
  /** {@code SELECT} answers OK and stays in database 0. */
  SELECT_IGNORED,
  /**
   * A key's hash tag runs from its last opening brace that has a closing one to its last closing
   * brace. All keys of a script, declared or not, must have one tag, also where the server calls
   * itself standalone.
   */
  GREEDY_HASH_TAGS,
  /** A command's keys must have one hash tag, also where the server calls itself standalone. */
  HIDDEN_SHARDS,

  /** A key has at most 4,096 bytes, also inside a script, and a request 3,999 arguments. */
  REQUEST_LIMITS,
  /** A script must declare at least one key. */
  SCRIPTS_NEED_A_KEY,
  /** A script may touch only the keys that it declares. */
  DECLARED_KEYS_ONLY,
  /** Scripts may not call {@code PUBSUB} or {@code INFO}. */
  NO_INTROSPECTION_IN_SCRIPTS,
  /** {@code PUBLISH} in a script delivers its message, and answers that nobody got it. */
  PUBLISH_COUNTS_NOBODY,

  /** Scripts may not call {@code TIME}. */
  NO_TIME_IN_SCRIPTS,
  /** Scripts may not call {@code PUBLISH} or {@code SPUBLISH}. */
  NO_PUBLISH_IN_SCRIPTS,
  /** Scripts are unknown commands. */
  NO_SCRIPTS
}
