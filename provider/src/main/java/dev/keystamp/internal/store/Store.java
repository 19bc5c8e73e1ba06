package dev.keystamp.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.store.history.CacheHistory;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.layout.Spelling;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.Found.State;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Status;
import dev.keystamp.internal.store.op.TouchOps.Ping;
import dev.keystamp.internal.store.script.ExportedScript;
import dev.keystamp.internal.store.script.ScriptedPartition;
import dev.keystamp.internal.transport.Batcher;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.SingleCommand;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One cache's data in Redis. It knows keys, commands and scripts, and none of JCache's rules. Reads
 * and writes report failures in their results, since on a cluster only some of a list may fail.
 */
public final class Store {
  /** When a cache has many partitions. */
  public enum Spreading {
    /** It stays on one node, and so under one clock. */
    NEVER,
    ON_A_CLUSTER,
    /** Also behind a proxy that calls itself one server. */
    ALWAYS
  }

  /** The batches of one partition that go out together, under one deadline. */
  public static final int BATCHES_AT_ONCE = 4;

  private final Transport transport;
  private final ServerCheck serverCheck;
  private final RoundTrips roundTrips;
  private final Layout layout;
  private final ClientIdentity caller;
  private final CacheHistory history;
  private final Spreading spreading;
  private final Channels channels;
  private volatile @Nullable List<Partition> partitions;

  /** Set once a record needed the script's check, so that later reads go there directly. */
  private volatile boolean checksReads;

  /** Connects to nothing yet. */
  public Store(
      Transport transport,
      ServerCheck serverCheck,
      String prefix,
      String cache,
      ClientIdentity caller,
      CacheHistory history,
      Spreading spreading) {
    this.history = history;
    this.transport = transport;
    this.serverCheck = serverCheck;
    this.roundTrips = new RoundTrips(transport, history.histories().clock);
    this.layout = new Layout(prefix, cache, serverCheck::dialectSoFar);
    this.caller = caller;
    this.spreading = spreading;
    this.channels = new Channels(transport, caller.id());
    this.checksReads = !caller.indexes().isEmpty();
  }

  public RoundTrips roundTrips() {
    return roundTrips;
  }

  /** After how long a call to Redis is given up. */
  public Duration timeout() {
    return caller.timeout();
  }

  public Channels channels() {
    return channels;
  }

  /** The cache's partitions, or the stand-in if Redis has never answered and does not now. */
  public List<Partition> partitions() {
    List<Partition> known = partitions;
    try {
      if (known == null) {
        boolean clustered = transport.clustered();
        serverCheck.require();
        boolean spread =
            spreading == Spreading.ALWAYS || (clustered && spreading == Spreading.ON_A_CLUSTER);
        if (!clustered && spreading != Spreading.NEVER) {
          requireStoredLayout(spread ? Layout.CLUSTER_PARTITIONS : 1);
        }
        known = layOut(spread);
      }
      return known;
    } catch (RedisAccessException e) {
      return List.of(standIn(e));
    }
  }

  /**
   * JVMs with different numbers of partitions would not invalidate each other. The first partition
   * is common to both, so its control record decides.
   */
  private void requireStoredLayout(int count) {
    Partition first = new ScriptedPartition(layout, 0, count, caller, history, null);
    Control control = control(first);
    if (count > 1 && control.epoch() == 0) {
      write(List.of(new Ping(first)));
      control = control(first);
    }
    if (control.epoch() != 0 && Math.max(1, control.partitions()) != count) {
      throw new RedisSetupException(
          ("The cache at %s was stored with keystamp.sharded-proxy=%s. All JVMs need the same value,"
                  + " and a new prefix when it changes.")
              .formatted(new String(first.control(), UTF_8), count == 1),
          null,
          false);
    }
  }

  /** Whether the cache has been in touch with Redis. */
  public boolean opened() {
    return partitions != null;
  }

  private synchronized List<Partition> layOut(boolean spread) {
    List<Partition> known = partitions;
    if (known == null) {
      int count = spread ? Layout.CLUSTER_PARTITIONS : 1;
      known =
          IntStream.range(0, count)
              .<Partition>mapToObj(
                  number -> new ScriptedPartition(layout, number, count, caller, history, null))
              .toList();
      partitions = known;
    }
    return known;
  }

  /** Where the entry with this encoded key lives. */
  public RedisKey keyOf(byte[] name) {
    List<Partition> all = partitions();
    Partition partition = all.get(Layout.partitionOf(name, all.size()));
    int before = partition.control().length;
    if (!partition.placed() || Spelling.isHarmless(before, name)) {
      return partition.entry(name);
    }
    try {
      RedisKey key = partition.entry(serverCheck.dialect().spelling().spell(before, name));
      return key.digested() ? new RedisKey(partition, key.bytes(), name) : key;
    } catch (RedisAccessException e) {
      return standIn(e).entry(name);
    }
  }

  /** Names the node of this encoded key, or is empty if all keys are alike so far. Never blocks. */
  public String nodeOf(byte[] name) {
    List<Partition> known = partitions;
    return known == null || known.size() == 1
        ? ""
        : transport.masterOf(known.get(Layout.partitionOf(name, known.size())).hashSlot());
  }

  /** The index key with this prefix and encoded value, without a partition's stem. */
  public byte[] indexKeyOf(byte[] prefix, byte[] value) {
    int before = layout.longestStem() + prefix.length;
    try {
      return Bytes.join(
          prefix,
          Spelling.isHarmless(before, value)
              ? value
              : serverCheck.dialect().spelling().spell(before, value));
    } catch (RedisAccessException e) {
      return Bytes.join(prefix, value); // The call that it is for fails too.
    }
  }

  private Partition standIn(RedisAccessException away) {
    return new ScriptedPartition(layout, Partition.STAND_IN, 0, caller, history, away);
  }

  /** The key under which a load by this index key takes its lease. */
  public RedisKey loadKeyOf(byte[] indexKey) {
    return keyOf(indexKey).partition().bookkeepingKey(Bytes.join(Bytes.of("l:"), indexKey));
  }

  /** Reads one entry. */
  public Found read(Read read) {
    try {
      read.redisKey().partition().requirePlaced();
      Found found = roundTrips.call(readerOf(read), read);
      if (found.state() == State.UNCHECKED) {
        found = roundTrips.call(checkerOf(read), read);
      }
      if (found.state() != State.OTHER_HISTORY) {
        return found;
      }
      return Resending.READS
          .settle(List.of(read), new ArrayList<>(List.of(found)), this::readChecked)
          .get(0);
    } catch (RedisAccessException e) {
      return Found.failed(read.redisKey(), e);
    }
  }

  /** Reads any number of entries, in bounded batches. */
  public List<Found> read(List<Read> reads) {
    if (reads.size() == 1) {
      return List.of(read(reads.get(0)));
    }
    for (Read any : reads) {
      RedisAccessException away = any.redisKey().partition().away();
      if (away != null) {
        return reads.stream().map(read -> Found.failed(read.redisKey(), away)).toList();
      }
    }
    return Resending.READS.settle(reads, readChecked(reads), this::readChecked);
  }

  private List<Found> readChecked(List<Read> reads) {
    return repeatWhere(
        reads,
        sendReads(reads, this::readerOf),
        found -> found.state() == State.UNCHECKED,
        again -> sendReads(again, this::checkerOf));
  }

  /**
   * Runs any number of operations, of any of the manager's caches, in bounded batches. Those of one
   * partition run in order.
   */
  public List<Reply> write(List<? extends Op> ops) {
    for (Op any : ops) {
      RedisAccessException away = any.partition().away();
      if (away != null) {
        return Collections.nCopies(ops.size(), Reply.failed(away));
      }
    }
    List<Reply> replies = sendOps(ops);
    for (int i = 0; i < replies.size(); i++) {
      if (late(replies.get(i)) || replies.get(i).status() == Status.OTHER_HISTORY) {
        return Resending.WRITES.settle(
            ops, inTime(ops, replies), again -> inTime(again, sendOps(again)));
      }
    }
    return replies;
  }

  /**
   * LATE with a caller still waiting means that the server's clock was unknown or misjudged. It no
   * longer is.
   */
  private List<Reply> inTime(List<? extends Op> ops, List<Reply> replies) {
    repeatWhere(ops, replies, Store::late, this::sendOps);
    replies.replaceAll(reply -> late(reply) ? Reply.failed(tooLate()) : reply);
    return replies;
  }

  /** Makes good on new masters what their predecessors acknowledged. Tells whether it could. */
  public boolean catchUp() {
    List<Partition> known = partitions;
    boolean done = true;
    for (Partition partition : known == null ? List.<Partition>of() : known) {
      done &= ScriptedPartition.reconcilerOf(partition).catchUp();
    }
    return done;
  }

  /** When this JVM found that a history in which it had used the partition had ended. */
  public long historyLostAt(Partition partition) {
    return ScriptedPartition.reconcilerOf(partition).lostAt();
  }

  /** Reports that entries have been ended, which are still to be deleted. */
  public void noteLitter() {
    history.littered().run();
  }

  /** Reads all control records at once, or throws. */
  public Map<Partition, Control> controls() {
    return controls(Store::raise);
  }

  /** Reads all control records at once. A partition that fails is reported and left out. */
  public Map<Partition, Control> controls(Consumer<RedisAccessException> onFailure) {
    return controls(partitions(), onFailure);
  }

  private Control control(Partition partition) {
    return Objects.requireNonNull(controls(List.of(partition), Store::raise).get(partition));
  }

  private static void raise(RedisAccessException failure) {
    throw failure;
  }

  private Map<Partition, Control> controls(
      List<Partition> some, Consumer<RedisAccessException> onFailure) {
    Map<Partition, Call<Command, SingleCommand.ServerReply>> calls = new LinkedHashMap<>();
    for (Partition partition : some) {
      RedisAccessException away = partition.away();
      if (away != null) {
        onFailure.accept(away);
        return Map.of();
      }
      // Unlike GET, MGET takes a key of another type for a missing one.
      List<byte[]> get = List.of(Bytes.of("MGET"), partition.control());
      calls.put(partition, SingleCommand.call(partition.hashSlot(), get));
    }
    transport.run(List.copyOf(calls.values()));
    Map<Partition, Control> controls = new LinkedHashMap<>();
    calls.forEach(
        (partition, call) -> {
          RedisAccessException failure = call.failure();
          if (failure == null) {
            controls.put(partition, Control.parse(call.result().first()));
          } else {
            onFailure.accept(failure);
          }
        });
    return controls;
  }

  /** The script with which a client that is no JVM invalidates this cache's keys. */
  public String exportedScript() {
    List<Partition> all = partitions();
    all.get(0).requirePlaced();
    return ExportedScript.of(all, caller.database());
  }

  /** Walks over the keys of these partitions' records, live or not. */
  public Pages keys(List<Partition> some) {
    return KeyspaceCursor.over(transport, some, false);
  }

  /** The same with their bookkeeping keys, for partitions of any of the manager's caches. */
  public Pages allKeys(List<Partition> some) {
    return KeyspaceCursor.over(transport, some, true);
  }

  /** Walks over the keys that an index key lists, live or not. */
  public Pages listedBy(byte[] indexKey) {
    return listedBy(indexKey, partitions());
  }

  /** The same, in these partitions only. */
  public Pages listedBy(byte[] indexKey, List<Partition> some) {
    return IndexCursor.over(transport, some, indexKey);
  }

  private Batcher<Read, Found> readerOf(Read read) {
    boolean likelyPlain = read.has(Read.LISTED) ? caller.indexes().size() == 1 : !checksReads;
    return ScriptedPartition.batcherOf(read, read.plain() && likelyPlain);
  }

  private Batcher<Read, Found> checkerOf(Read read) {
    checksReads = true;
    return ScriptedPartition.batcherOf(read, false);
  }

  private List<Found> sendReads(List<Read> reads, Function<Read, Batcher<Read, Found>> readers) {
    return send(reads, readers, (read, e) -> Found.failed(read.redisKey(), e));
  }

  private static boolean late(Reply reply) {
    return reply.status() == Status.LATE;
  }

  private RedisAccessException tooLate() {
    return new RedisUnavailableException(
        "A write did not reach Redis within " + caller.timeout().toMillis() + " ms", null, true);
  }

  private List<Reply> sendOps(List<? extends Op> ops) {
    return this.<Op, Reply>send(ops, ScriptedPartition::batcherOf, (op, e) -> Reply.failed(e));
  }

  private <Q, R> List<R> send(
      List<? extends Q> items,
      Function<Q, Batcher<Q, R>> batchers,
      BiFunction<Q, RedisAccessException, R> failed) {
    List<R> results = new ArrayList<>(items.size());
    if (items.size() == 1) {
      Q item = items.get(0);
      try {
        results.add(roundTrips.call(batchers.apply(item), item));
      } catch (RedisAccessException e) {
        results.add(failed.apply(item, e));
      }
      return results;
    }
    while (results.size() < items.size()) {
      int from = results.size();
      int step = BATCHES_AT_ONCE * batchers.apply(items.get(from)).maxItems();
      List<? extends Q> some = items.subList(from, Math.min(items.size(), from + step));
      List<Call<Q, R>> calls = new ArrayList<>(some.size());
      for (Q item : some) {
        calls.add(new Call<>(batchers.apply(item), item));
      }
      roundTrips.run(calls, some);
      for (int i = 0; i < calls.size(); i++) {
        RedisAccessException failure = calls.get(i).failure();
        results.add(failure == null ? calls.get(i).result() : failed.apply(some.get(i), failure));
      }
    }
    return results;
  }

  /** Replaces the unfinished results by those of sending their items once more. */
  private static <Q, R> List<R> repeatWhere(
      List<Q> items, List<R> results, Predicate<R> unfinished, Function<List<Q>, List<R>> send) {
    List<Q> again = new ArrayList<>(0);
    for (int i = 0; i < results.size(); i++) {
      if (unfinished.test(results.get(i))) {
        again.add(items.get(i));
      }
    }
    if (!again.isEmpty()) {
      var second = send.apply(again).iterator();
      results.replaceAll(result -> unfinished.test(result) ? second.next() : result);
    }
    return results;
  }
}
