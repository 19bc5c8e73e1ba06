package dev.keystamp.internal.transport;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a cluster's slot table. It asks several nodes and believes the highest epoch, because a
 * master that has been failed over and not yet told still claims its slots.
 */
final class ClusterScout implements Scout {
  private static final int NODES_ASKED = 3;
  private static final long INTERVAL_MILLIS = 1000;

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

  ClusterScout(List<Address> seeds, Poller poller, SlotTable table) {
    this.seeds = seeds;
    this.poller = poller;
    this.table = table;
  }

  /** Reads the reply to {@code CLUSTER INFO}. */
  static boolean isUp(@Nullable Object info) throws IOException {
    return Replies.line(info, "cluster_state").equals("ok");
  }

  @Override
  public void survey(long nanos) {
    List<View> views = poller.ask(nextMembers(), 1, nanos, ClusterScout::look).answers();
    if (views.isEmpty()) {
      Poller.Poll<View> poll = poller.ask(seeds, 1, nanos, ClusterScout::look);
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
    Object info = connection.ask("CLUSTER", "INFO");
    List<SlotTable.Range> ranges = new ArrayList<>();
    Set<Address> members = new HashSet<>();
    Set<String> ids = new HashSet<>();
    for (Object entry : Replies.list(connection.ask("CLUSTER", "SLOTS"), 0)) {
      List<?> range = Replies.list(entry, 3);
      ranges.add(
          new SlotTable.Range(
              (int) Replies.number(range.get(0)),
              (int) Replies.number(range.get(1)),
              addressOf(range.get(2), connection.address)));
      for (Object member : range.subList(2, range.size())) {
        members.add(addressOf(member, connection.address));
        ids.add(Replies.text(Replies.list(member, 3).get(2)));
      }
    }
    if (ranges.isEmpty()) {
      throw Failures.outage("The cluster of Redis at " + connection.address + " serves no slots");
    }
    long epoch = Replies.parse(Replies.line(info, "cluster_current_epoch"));
    return new View(epoch, isUp(info), ranges, members, ids);
  }

  private static Address addressOf(@Nullable Object member, Address asked) throws IOException {
    List<?> fields = Replies.list(member, 2);
    String host = fields.get(0) == null ? "" : Replies.text(fields.get(0));
    return Replies.address(host, Replies.number(fields.get(1)), asked);
  }
}
