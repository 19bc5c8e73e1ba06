package dev.keystamp.internal.transport;

import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/** Finds out whether the configured addresses are a single server or nodes of a cluster. */
final class SeedScout implements Scout {
  private record Seed(Address address, boolean clustered) {}

  private final List<Address> seeds;
  private final Poller poller;
  private final SlotTable table;
  private final ClusterScout cluster;
  private boolean clustered;

  SeedScout(List<Address> seeds, Poller poller, SlotTable table) {
    this.seeds = seeds;
    this.poller = poller;
    this.table = table;
    cluster = new ClusterScout(seeds, poller, table);
  }

  @Override
  public void survey(long nanos) {
    if (!clustered) {
      Poller.Poll<Seed> poll = poller.ask(seeds, 1, nanos, SeedScout::identify);
      Seed first =
          poll.answers().stream()
              .min(Comparator.comparingInt(seed -> seeds.indexOf(seed.address())))
              .orElseThrow(poll::failure);
      if (!first.clustered()) {
        poller.retain(List.of());
        table.assignAll(first.address());
        return;
      }
      clustered = true;
    }
    cluster.survey(nanos);
  }

  @Override
  public long intervalMillis() {
    return cluster.intervalMillis();
  }

  @Override
  public boolean finished() {
    return table.known() && !clustered;
  }

  private static Seed identify(Connection connection) throws IOException {
    String mode = Replies.field(connection.ask("HELLO", "2"), "mode");
    if (mode.equals("sentinel")) {
      throw new RedisSetupException(
          connection.address
              + " is a sentinel: use a redis-sentinel:// address that names a master",
          null,
          true);
    }
    boolean clustered = mode.equals("cluster");
    if (!clustered && !connection.isMaster()) {
      throw Failures.replica(connection.address);
    }
    return new Seed(connection.address, clustered);
  }
}
