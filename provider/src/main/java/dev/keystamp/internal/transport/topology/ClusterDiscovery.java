package dev.keystamp.internal.transport.topology;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.Failures;
import dev.keystamp.internal.transport.connection.Replies;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a cluster's slot table. It asks several nodes and believes the highest epoch, because a
 * master that has been failed over and not yet told still claims its slots.
 */
final class ClusterDiscovery implements Discovery {
  private static final int NODES_ASKED = 3;
  private static final long INTERVAL_MILLIS = 1000;

  /** Stands for a node that should be announced by name and has none. It may be on any host. */
  private static final String UNKNOWN_HOST = "?";

  private record View(
      long epoch,
      boolean up,
      List<SlotTable.Range> ranges,
      Set<Address> members,
      Set<String> ids) {}

  private final List<Address> seeds;
  private final Poller poller;
  private final SlotTable table;
  private final Set<String> idsSeen = new HashSet<>();
  private List<Address> members = List.of();
  private int rotation;
  private long epoch;

  ClusterDiscovery(List<Address> seeds, Poller poller, SlotTable table) {
    this.seeds = seeds;
    this.poller = poller;
    this.table = table;
  }

  @Override
  public void survey(long nanos) {
    List<View> views = poller.ask(nextMembers(), 1, nanos, ClusterDiscovery::look).answers();
    if (views.isEmpty()) {
      Poller.Poll<View> poll = poller.ask(seeds, 1, nanos, ClusterDiscovery::look);
      views = poll.answers();
      if (views.isEmpty() && !table.known()) {
        throw poll.failure();
      }
    }
    views.stream()
        .max(Comparator.comparingLong(View::epoch).thenComparing(View::up))
        .ifPresent(this::consider);
  }

  @Override
  public long intervalMillis() {
    return INTERVAL_MILLIS;
  }

  private void consider(View view) {
    // Epochs start again only in a cluster that was built anew, whose nodes have new ids.
    if (view.epoch() >= epoch || Collections.disjoint(idsSeen, view.ids())) {
      epoch = view.epoch();
      idsSeen.addAll(view.ids());
      if (!view.members().equals(Set.copyOf(members))) {
        members = new ArrayList<>(view.members());
        // Each JVM then asks other nodes.
        Collections.shuffle(members);
      }
      table.assign(view.ranges());
    }
  }

  /** Moves on by one node a survey, so most of the connections are used again. */
  private List<Address> nextMembers() {
    List<Address> chosen = new ArrayList<>();
    for (int i = 0; i < Math.min(NODES_ASKED, members.size()); i++) {
      chosen.add(members.get(Math.floorMod(rotation + i, members.size())));
    }
    rotation++;
    if (!members.isEmpty()) {
      poller.retain(members.size() > 4 * NODES_ASKED ? chosen : members);
    }
    return chosen;
  }

  private static View look(Connection connection) throws IOException {
    Map<String, String> info = Replies.lines(connection.ask("CLUSTER", "INFO"));
    List<SlotTable.Range> ranges = new ArrayList<>();
    Set<Address> members = new HashSet<>();
    Set<String> ids = new HashSet<>();
    for (Object entry : Replies.list(connection.ask("CLUSTER", "SLOTS"), 0)) {
      List<?> range = Replies.list(entry, 3);
      Address master = addressOf(range.get(2), connection.address());
      if (!master.host().equals(UNKNOWN_HOST)) {
        ranges.add(
            new SlotTable.Range(
                (int) Replies.number(range.get(0)), (int) Replies.number(range.get(1)), master));
      }
      for (Object member : range.subList(2, range.size())) {
        members.add(addressOf(member, connection.address()));
        ids.add(Replies.text(Replies.list(member, 3).get(2)));
      }
    }
    members.removeIf(member -> member.host().equals(UNKNOWN_HOST));
    if (ranges.isEmpty()) {
      throw Failures.unavailable(
          "The cluster of Redis at "
              + connection.address()
              + " names no master with a host for any slot");
    }
    long epoch = Replies.parse(info.getOrDefault("cluster_current_epoch", "0"));
    return new View(epoch, "ok".equals(info.get("cluster_state")), ranges, members, ids);
  }

  private static Address addressOf(@Nullable Object member, Address asked) throws IOException {
    List<?> fields = Replies.list(member, 2);
    String host = fields.get(0) == null ? "" : Replies.text(fields.get(0));
    return Replies.address(host, Replies.number(fields.get(1)), asked);
  }
}
