package dev.keystamp.internal.transport.topology;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;

/** Which address serves which slot. Reading it takes no lock. */
public final class SlotTable {
  /** The slots from first to last, both included, and their master. */
  record Range(int first, int last, Address master) {}

  /** Hears of the table's contents, on the thread that set them. */
  public interface Listener {
    /** A survey has found that these are all the masters, perhaps the same as before. */
    void mastersAre(Set<Address> masters);

    /** Some slot has another master than before. */
    void mastersChanged();
  }

  private final Listener listener;

  /** Empty until a server has answered; then one entry for all slots, or one for each. */
  private volatile @Nullable Address[] masters = new Address[0];

  private List<Range> assigned = List.of();

  public SlotTable(Listener listener) {
    this.listener = listener;
  }

  public boolean known() {
    return masters.length > 0;
  }

  public boolean clustered() {
    return masters.length > 1;
  }

  /** The slot's master, or null if it has none just now. */
  public @Nullable Address masterOf(int slot) {
    @Nullable Address[] current = masters;
    return current.length == 0 ? null : current[current.length == 1 ? 0 : slot];
  }

  /** The first slot of each master. A single server keeps its slot while it is being replaced. */
  public List<Integer> firstSlots() {
    @Nullable Address[] current = masters;
    Set<Address> seen = new HashSet<>();
    return IntStream.range(0, current.length)
        .filter(slot -> current.length == 1 || (current[slot] != null && seen.add(current[slot])))
        .boxed()
        .toList();
  }

  /** Gives every slot to one server, or to none. */
  void assignAll(@Nullable Address master) {
    boolean changed = !known() || !Objects.equals(master, masters[0]);
    masters = new @Nullable Address[] {master};
    announce(master == null ? Set.of() : Set.of(master), changed);
  }

  /** Takes over a cluster's own table. */
  void assign(List<Range> ranges) {
    boolean changed;
    synchronized (this) {
      changed = !ranges.equals(assigned);
      if (changed) {
        @Nullable Address[] next = new Address[Protocol.CLUSTER_HASHSLOTS];
        for (Range range : ranges) {
          Arrays.fill(next, range.first(), range.last() + 1, range.master());
        }
        masters = next;
        assigned = ranges;
      }
    }
    announce(ranges.stream().map(Range::master).collect(Collectors.toSet()), changed);
  }

  /** Follows a cluster's redirection. */
  public void move(int slot, Address master) {
    synchronized (this) {
      if (master.equals(masters[slot])) {
        return;
      }
      @Nullable Address[] next = masters.clone();
      next[slot] = master;
      masters = next;
      assigned = List.of();
    }
    listener.mastersChanged();
  }

  private void announce(Set<Address> all, boolean changed) {
    listener.mastersAre(all);
    if (changed) {
      listener.mastersChanged();
    }
  }
}
