package dev.keystamp.internal.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.SingleCommand.ServerReply;
import dev.keystamp.internal.transport.Transport;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Walks over the keys of partitions that share a node, of one cache or of several. */
final class KeyspaceCursor extends Cursor {
  /** A step aims to find this many keys, and looks at more where few are the cache's own. */
  private static final int PAGE = 2048;

  private static final int FIRST_COUNT = 1024;

  /** Keeps Redis busy for two or three milliseconds. */
  private static final int LARGEST_COUNT = 4096;

  private final List<Partition> partitions;
  private final boolean withBookkeeping;
  private final Map<Bytes, Partition> byStem;
  private final byte[] pattern;
  private int count = FIRST_COUNT;
  private boolean scanFinished;

  private KeyspaceCursor(Transport transport, List<Partition> partitions, boolean withBookkeeping) {
    super(transport, partitions.get(0).hashSlot());
    this.partitions = partitions;
    this.withBookkeeping = withBookkeeping;
    this.byStem =
        partitions.stream()
            .collect(toMap(partition -> stemOf(partition.control()), same -> same, (a, b) -> a));
    byte[] first = partitions.get(0).control();
    int shared = first.length - 1;
    for (Partition other : partitions) {
      int differs = Arrays.mismatch(first, other.control());
      shared = differs < 0 ? shared : Math.min(shared, differs);
    }
    String start = Layout.quoteGlob(new String(first, 0, shared, ISO_8859_1));
    this.pattern = (start + "*").getBytes(ISO_8859_1);
  }

  static Pages over(Transport transport, List<Partition> partitions, boolean withBookkeeping) {
    return Pages.of(transport, partitions, () -> byNode(transport, partitions, withBookkeeping));
  }

  private static List<KeyspaceCursor> byNode(
      Transport transport, List<Partition> partitions, boolean withBookkeeping) {
    return partitions.stream()
        .collect(groupingBy(partition -> transport.masterOf(partition.hashSlot())))
        .values()
        .stream()
        .map(group -> new KeyspaceCursor(transport, group, withBookkeeping))
        .toList();
  }

  /** A key up to the end of its hash tag. No prefix or cache name has a bare brace. */
  private static Bytes stemOf(byte[] key) {
    int end = 0;
    while (end < key.length && key[end] != '}') {
      end++;
    }
    return new Bytes(Arrays.copyOf(key, Math.min(end + 1, key.length)));
  }

  @Override
  List<Call<Command, ServerReply>> ask() {
    if (scanFinished) {
      return partitions.stream().map(KeyspaceCursor::probe).toList();
    }
    byte[] many = Bytes.of(Integer.toString(count));
    int slot = partitions.get(0).hashSlot();
    return List.of(call(slot, Bytes.of("SCAN"), position, Bytes.of("MATCH"), pattern, COUNT, many));
  }

  /**
   * {@code SCAN} says nothing of keys that have left for another node. A command with a key that is
   * nowhere does: it is put off while its slot moves, and redirected afterwards.
   */
  private static Call<Command, ServerReply> probe(Partition partition) {
    byte[] nowhere = partition.bookkeepingKey(Bytes.of("nowhere")).bytes().array();
    return call(partition.hashSlot(), Bytes.of("MGET"), partition.control(), nowhere);
  }

  @Override
  boolean take(@Nullable Object reply, List<RedisKey> page) {
    if (scanFinished) {
      return false;
    }
    List<?> keys = scanned(reply);
    for (Object item : keys) {
      byte[] key = (byte[]) item;
      Partition partition = partitions.size() == 1 ? partitions.get(0) : byStem.get(stemOf(key));
      if (partition != null
          && (partition.holdsEntry(key) || (withBookkeeping && isBookkeeping(partition, key)))) {
        page.add(new RedisKey(partition, new Bytes(key)));
      }
    }
    count = Math.min(LARGEST_COUNT, count * PAGE / Math.max(1, keys.size()) + 1);
    scanFinished = atEnd();
    return !scanFinished || transport.clustered();
  }

  private static boolean isBookkeeping(Partition partition, byte[] key) {
    byte[] control = partition.control();
    return key.length > control.length && Arrays.mismatch(key, control) == control.length;
  }

  @Override
  boolean staysOn(String address) {
    return partitions.stream().allMatch(one -> transport.masterOf(one.hashSlot()).equals(address));
  }

  @Override
  List<KeyspaceCursor> restart() {
    return byNode(transport, partitions, withBookkeeping);
  }
}
