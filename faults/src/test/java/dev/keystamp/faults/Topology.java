package dev.keystamp.faults;

import dev.keystamp.testkit.RedisOptions;
import java.util.List;
import java.util.function.Function;

/** A running deployment, and what can go wrong with it. */
interface Topology extends AutoCloseable {

  enum Kind {
    SERVER(ServerTopology::new),
    SENTINEL(SentinelTopology::new),
    CLUSTER(ClusterTopology::new);

    final Function<RedisOptions, Topology> start;

    Kind(Function<RedisOptions, Topology> start) {
      this.start = start;
    }
  }

  /** The address for the client in a seat. */
  String url(int seat);

  List<Fault> faults();

  @Override
  void close();
}
