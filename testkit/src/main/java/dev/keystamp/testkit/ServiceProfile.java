package dev.keystamp.testkit;

import static dev.keystamp.testkit.Restriction.GREEDY_HASH_TAGS;
import static dev.keystamp.testkit.Restriction.NO_ADMIN_COMMANDS;
import static dev.keystamp.testkit.Restriction.NO_INTROSPECTION_IN_SCRIPTS;
import static dev.keystamp.testkit.Restriction.NO_RESP3;
import static dev.keystamp.testkit.Restriction.NO_WAIT;
import static dev.keystamp.testkit.Restriction.REQUEST_LIMITS;
import static dev.keystamp.testkit.Restriction.SCRIPTS_NEED_A_KEY;
import static dev.keystamp.testkit.Restriction.SELECT_IGNORED;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What a rented Redis restricts, by its documents. Where they leave a question open, the profile
 * takes the stricter answer. {@link ImitatedService} imposes a profile on a real server.
 */
@SuppressWarnings("ImmutableEnumChecker") // The set is unmodifiable.
public enum ServiceProfile {
  /** ElastiCache with nodes, MemoryDB, Memorystore, and Azure's Basic, Standard and Premium. */
  NODES(NO_ADMIN_COMMANDS),
  /** ElastiCache Serverless, which is always a cluster, if its scripts may call {@code TIME}. */
  SERVERLESS(
      NO_ADMIN_COMMANDS, NO_WAIT, REQUEST_LIMITS, SCRIPTS_NEED_A_KEY, NO_INTROSPECTION_IN_SCRIPTS),
  /** Redis Software, Redis Cloud and Azure Managed Redis, with the standard hashing policy. */
  REDIS_SOFTWARE(
      NO_ADMIN_COMMANDS,
      NO_WAIT,
      NO_RESP3,
      SELECT_IGNORED,
      GREEDY_HASH_TAGS,
      NO_INTROSPECTION_IN_SCRIPTS),
  /** All the others at once. */
  STRICTEST(
      NO_ADMIN_COMMANDS,
      NO_WAIT,
      NO_RESP3,
      SELECT_IGNORED,
      GREEDY_HASH_TAGS,
      REQUEST_LIMITS,
      SCRIPTS_NEED_A_KEY,
      NO_INTROSPECTION_IN_SCRIPTS);

  private final Set<Restriction> restrictions;

  ServiceProfile(Restriction... restrictions) {
    this.restrictions = Set.copyOf(List.of(restrictions));
  }

  /** Finds a profile by a name such as {@code redis-software}. */
  public static ServiceProfile named(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  /** Returns what the service restricts. */
  public Set<Restriction> restrictions() {
    return restrictions;
  }
}
