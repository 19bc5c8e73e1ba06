package dev.keystamp.internal.store.history;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.SingleCommand;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Lets only one history inherit a control record that has migrated. The heir is noted beside
 * another of the cache's partitions, on another shard, where the heir's own failover cannot undo
 * it.
 */
final class Heirs {
  /** Longer than any replica lags, or than a server keeps one snapshot while it takes writes. */
  private static final Duration REMEMBERED = Duration.ofDays(1);

  private static final byte[] MGET = Bytes.of("MGET");

  private final Transport transport;
  private final Layout layout;

  Heirs(Transport transport, Layout layout) {
    this.transport = transport;
    this.layout = layout;
  }

  /** Whether this history is the first to claim the record. If that cannot be told, it is not. */
  boolean claim(Partition partition, Control record, long history) {
    // Each swap raises the fence, so a partition that comes back and leaves again has a new name.
    String name = "#heir:%d:%x:%x".formatted(partition.number(), record.history(), record.fence());
    byte[] heir = Bytes.of(Long.toHexString(history));
    List<Integer> places =
        IntStream.rangeClosed(1, Layout.CLUSTER_PARTITIONS)
            .mapToObj(step -> (partition.number() + step) % Layout.CLUSTER_PARTITIONS)
            .toList();
    String home = transport.masterOf(partition.hashSlot());
    int witness =
        places.stream()
            .filter(place -> !transport.masterOf(layout.slotOf(place)).equals(home))
            .findFirst()
            .orElse(places.get(0));
    try {
      List<byte[]> set =
          List.of(
              Bytes.of("SET"),
              keyOf(witness, name),
              heir,
              Bytes.of("NX"),
              Bytes.of("PX"),
              Bytes.of(Long.toString(REMEMBERED.toMillis())));
      SingleCommand.run(transport, layout.slotOf(witness), set);
      // Slots may have moved since an earlier claim, which then chose another witness.
      List<Call<Command, SingleCommand.ServerReply>> claims =
          places.stream()
              .map(at -> SingleCommand.call(layout.slotOf(at), List.of(MGET, keyOf(at, name))))
              .toList();
      transport.run(claims);
      return claims.stream()
          .map(claim -> claim.result().first())
          .allMatch(claimant -> claimant == null || Arrays.equals(claimant, heir));
    } catch (RedisAccessException e) {
      return false;
    }
  }

  private byte[] keyOf(int place, String name) {
    return Bytes.of(layout.stemOf(place) + name);
  }
}
