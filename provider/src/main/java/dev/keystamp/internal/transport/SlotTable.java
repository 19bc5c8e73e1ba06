package dev.keystamp.internal.transport;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/** Which node serves which slot. Reading it takes no lock. */
final class SlotTable {
  /** The slots from first to last, both included, and their master. */
  record Range(int first, int last, Address master) {}

  private final Function<Address, Node> newNode;
  private final Runnable onChange;
  private final Map<Address, Node> nodes = new ConcurrentHashMap<>();

  /** Empty until a server has answered; then one entry for all slots, or one for each. */
  private volatile @Nullable Node[] masters = new Node[0];

  private List<Range> assigned = List.of();

  SlotTable(Function<Address, Node> newNode, Runnable onChange) {
    this.newNode = newNode;
    this.onChange = onChange;
  }

  boolean known() {
    return masters.length > 0;
  }

  boolean clustered() {
    return masters.length > 1;
  }

  /** The slot's master, or null if it has none just now. */
  @Nullable Node masterOf(int slot) {
    @Nullable Node[] current = masters;
    return current.length == 0 ? null : current[current.length == 1 ? 0 : slot];
  }

  Node nodeAt(Address address) {
    return nodes.computeIfAbsent(address, newNode);
  }

  Collection<Node> nodes() {
    return nodes.values();
  }

  /** Gives every slot to one server, or to none. */
  void assignAll(@Nullable Address master) {
    Node node = master == null ? null : nodeAt(master);
    if (!known() || !Objects.equals(node, masters[0])) {
      masters = new @Nullable Node[] {node};
      retireAllBut(master == null ? Set.of() : Set.of(master));
      onChange.run();
    }
  }

  /** Takes over a cluster's own table. */
  void assign(List<Range> ranges) {
    boolean changed;
    synchronized (this) {
      changed = !ranges.equals(assigned);
      if (changed) {
        @Nullable Node[] next = new Node[Protocol.CLUSTER_HASHSLOTS];
        for (Range range : ranges) {
          Arrays.fill(next, range.first(), range.last() + 1, nodeAt(range.master()));
        }
        masters = next;
        assigned = ranges;
      }
    }
    retireAllBut(ranges.stream().map(Range::master).collect(Collectors.toSet()));
    if (changed) {
      onChange.run();
    }
  }

  /** Follows a cluster's redirection. */
  void move(int slot, Address master) {
    synchronized (this) {
      Node node = nodeAt(master);
      if (node.equals(masters[slot])) {
        return;
      }
      @Nullable Node[] next = masters.clone();
      next[slot] = node;
      masters = next;
      assigned = List.of();
    }
    onChange.run();
  }

  private void retireAllBut(Set<Address> wanted) {
    for (Node node : List.copyOf(nodes.values())) {
      if (!wanted.contains(node.address) && nodes.remove(node.address, node)) {
        node.retire();
      }
    }
  }
}
