package dev.keystamp.internal.transport.topology;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.Failures;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;

/** Finds out whether the configured addresses are a single server or nodes of a cluster. */
final class SeedDiscovery implements Discovery {
  private record Seed(Address address, boolean clustered) {}

  private final List<Address> seeds;
  private final Poller poller;
  private final SlotTable table;
  private final ClusterDiscovery cluster;
  private boolean clustered;

  SeedDiscovery(List<Address> seeds, Poller poller, SlotTable table) {
    this.seeds = seeds;
    this.poller = poller;
    this.table = table;
    cluster = new ClusterDiscovery(seeds, poller, table);
  }

  @Override
  public void survey(long nanos) {
    if (!clustered) {
      Poller.Poll<Seed> poll = poller.ask(seeds, 1, nanos, SeedDiscovery::identify);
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
    ServerIdentity server = connection.identify();
    if (!server.cluster() && !server.master()) {
      throw Failures.replica(connection.address());
    }
    return new Seed(connection.address(), server.cluster());
  }
}
