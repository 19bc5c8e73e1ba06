package dev.keystamp.testkit;

import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** One node's idea of the cluster: the fields of each line of its {@code CLUSTER NODES} reply. */
record ClusterView(List<List<String>> lines) {
  private static final int ADDRESS = 1;
  private static final int FLAGS = 2;
  private static final int FIRST_SLOT_RANGE = 8;

  static ClusterView of(RedisServer observer) {
    return new ClusterView(
        observer.call(Jedis::clusterNodes).lines().map(line -> List.of(line.split(" "))).toList());
  }

  boolean hasRole(RedisServer node, String role) {
    return about(node)
        .map(fields -> List.of(fields.get(FLAGS).split(",")))
        .anyMatch(flags -> flags.contains(role) && !flags.contains("fail"));
  }

  boolean serves(RedisServer node, int slot) {
    return about(node)
        .flatMap(fields -> fields.stream().skip(FIRST_SLOT_RANGE))
        .filter(range -> !range.startsWith("[")) // Brackets mark a migration in progress.
        .map(range -> range.split("-"))
        .anyMatch(
            ends ->
                Integer.parseInt(ends[0]) <= slot
                    && slot <= Integer.parseInt(ends[ends.length - 1]));
  }

  /** Matches the port alone, as a node that has met nobody does not know its own host. */
  private Stream<List<String>> about(RedisServer node) {
    return lines.stream().filter(fields -> fields.get(ADDRESS).contains(":" + node.port() + "@"));
  }
}
