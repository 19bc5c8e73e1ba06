package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.config.CacheSettings.OnOutage;
import dev.keystamp.internal.store.Bytes;
import dev.keystamp.internal.store.Found;
import dev.keystamp.internal.store.IndexName;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Partition;
import dev.keystamp.internal.store.Read;
import dev.keystamp.internal.store.Reply;
import dev.keystamp.internal.store.Reply.Receipt;
import dev.keystamp.internal.store.Slot;
import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.Wire.Life;
import dev.keystamp.internal.transport.TransportException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The engine's door to the store, which keeps what was replaced from being read. Debts are paid
 * first. A write that fails leaves a debt. One that succeeds returns when no near cache, here or
 * elsewhere, holds what it replaced.
 */
final class Gateway {
  private final Store store;
  private final OnOutage onOutage;
  private final Drops drops;
  private final Debts debts;
  private final Acknowledgements acknowledgements;

  Gateway(Store store, OnOutage onOutage, Drops drops, Workers workers) {
    this.store = store;
    this.onOutage = onOutage;
    this.drops = drops;
    this.acknowledgements = new Acknowledgements(store);
    this.debts = new Debts(store, workers, this::send);
  }

  Found read(Read read) {
    TransportException unpaid =
        debts.possible() ? debts.pay(read.slot().partition(), System.nanoTime()) : null;
    return unpaid == null ? store.read(read) : Found.failed(read.slot(), unpaid);
  }

  List<Found> read(List<Read> reads) {
    return afterDebts(
        reads,
        read -> read.slot().partition(),
        store::read,
        (read, e) -> Found.failed(read.slot(), e));
  }

  Reply write(Op op) {
    return write(List.of(op)).get(0);
  }

  List<Reply> write(List<Op> ops) {
    List<Reply> replies = afterDebts(ops, Op::partition, this::send, (op, e) -> Reply.failed(e));
    for (int i = 0; i < ops.size(); i++) {
      if (replies.get(i).failure() != null) {
        debts.remember(ops.get(i));
        dropCopies(ops.get(i), replies.get(i));
      }
    }
    return replies;
  }

  /** Runs one operation on each partition. */
  List<Reply> writeAll(Function<Partition, Op> op) {
    return write(store.partitions().stream().map(op).toList());
  }

  /** Remembers an invalidation for a write that did not get as far as its commit. */
  void owe(Op op) {
    debts.owe(op);
    dropCopies(op, null);
  }

  /** Remembers a clear of these partitions, where it is unknown which entries a removal missed. */
  void oweClears(List<Partition> partitions) {
    partitions.forEach(partition -> owe(new Op(Kind.CLEAR, partition)));
  }

  /** Lets a failed read count as a miss, or throws. */
  void excuseRead(TransportException failure) {
    if (onOutage == OnOutage.THROW || failure.kind() != TransportException.Kind.OUTAGE) {
      throw failure;
    }
  }

  /** Whether a blind write that failed returns all the same. A full Redis has no failure. */
  boolean excusesWrite(@Nullable TransportException failure) {
    return onOutage == OnOutage.CONTINUE
        && (failure == null || failure.kind() == TransportException.Kind.OUTAGE);
  }

  /** Lets a blind write return in spite of its failure, if it has one, or throws. */
  void excuseWrite(@Nullable TransportException failure) {
    if (failure != null && !excusesWrite(failure)) {
      throw failure;
    }
  }

  int debtCount() {
    return debts.count();
  }

  /** Tries once more to pay the debts. */
  void close() {
    debts.close();
    debts.payAll();
    acknowledgements.close();
  }

  private <Q, R> List<R> afterDebts(
      List<Q> items,
      Function<Q, Partition> partitionOf,
      Function<List<Q>, List<R>> send,
      BiFunction<Q, TransportException, R> failed) {
    if (!debts.possible()) {
      return send.apply(items);
    }
    long began = System.nanoTime();
    Map<Partition, Optional<TransportException>> unpaid = new HashMap<>();
    Function<Q, Optional<TransportException>> obstacle =
        item ->
            unpaid.computeIfAbsent(
                partitionOf.apply(item), p -> Optional.ofNullable(debts.pay(p, began)));
    Iterator<R> sent =
        send.apply(items.stream().filter(item -> obstacle.apply(item).isEmpty()).toList())
            .iterator();
    List<R> results = new ArrayList<>(items.size());
    for (Q item : items) {
      results.add(obstacle.apply(item).map(e -> failed.apply(item, e)).orElseGet(sent::next));
    }
    return results;
  }

  private List<Reply> send(List<Op> ops) {
    List<Reply> replies = store.write(ops);
    Map<Receipt, Partition> awaited = noteCommits(ops, replies, null);
    awaited = settleClaims(ops, replies, awaited);
    if (awaited != null) {
      acknowledgements.await(awaited);
    }
    return replies;
  }

  /** Drops this JVM's copies, and collects the commits that other holders have to acknowledge. */
  private @Nullable Map<Receipt, Partition> noteCommits(
      List<Op> ops, List<Reply> replies, @Nullable Map<Receipt, Partition> earlier) {
    Map<Receipt, Partition> awaited = earlier;
    for (int i = 0; i < ops.size(); i++) {
      Op op = ops.get(i);
      Reply reply = replies.get(i);
      dropCopies(op, reply);
      if (!reply.receipt().holders().isEmpty() && mayHaveReplaced(op, reply)) {
        awaited = awaited == null ? new IdentityHashMap<>() : awaited;
        awaited.put(reply.receipt(), op.partition());
      }
    }
    return awaited;
  }

  private static boolean isFill(Op op) {
    return op.kind() == Kind.FILL || op.kind() == Kind.FILL_SINCE;
  }

  private static boolean mayHaveReplaced(Op op, Reply reply) {
    return op.invalidates()
        && (!isFill(op) || (reply.applied() && reply.notes(Reply.EXISTED | Reply.CLAIMS)));
  }

  private void dropCopies(Op op, @Nullable Reply reply) {
    if (!op.invalidates()) {
      return;
    }
    Slot slot = op.slot();
    if (slot != null) {
      drops.drop(slot.key());
    } else if (op.kind() != Kind.DISOWN
        && !(op.kind() == Kind.FENCE && reply != null && reply.applied())) {
      drops.dropAll(op.partition());
    }
    for (byte[] indexKey : op.indexKeys()) {
      if (op.kind() == Kind.DISOWN || IndexName.isUnique(indexKey)) {
        drops.drop(new Bytes(indexKey));
      }
    }
  }

  /**
   * A script settles a clash on a unique key within its partition. On a cluster, an entry that has
   * gained such a key also takes it from the other partitions.
   */
  private @Nullable Map<Receipt, Partition> settleClaims(
      List<Op> ops, List<Reply> replies, @Nullable Map<Receipt, Partition> awaited) {
    List<Op> disownings = new ArrayList<>(0);
    List<Claim> ofLoads = new ArrayList<>(0);
    for (int i = 0; i < ops.size(); i++) {
      if (replies.get(i).notes(Reply.CLAIMS)) {
        for (Claim claim : claimsOf(ops.get(i))) {
          if (isFill(claim.by)) {
            ofLoads.add(claim);
          } else {
            disownings.add(claim.disowning());
          }
        }
      }
    }
    if (!ofLoads.isEmpty()) {
      disownings.addAll(withdrawContested(ofLoads));
    }
    if (disownings.isEmpty()) {
      return awaited;
    }
    List<Reply> answers = store.write(disownings);
    for (int i = 0; i < answers.size(); i++) {
      if (answers.get(i).failure() != null) {
        debts.owe(disownings.get(i));
      }
    }
    return noteCommits(disownings, answers, awaited);
  }

  /** A unique key that an operation has gained, as it is named in another partition. */
  private record Claim(Op by, Slot indexKey) {
    Op disowning() {
      return new Op(Kind.DISOWN, indexKey.partition()).indexKey(indexKey.name());
    }
  }

  private List<Claim> claimsOf(Op op) {
    List<Claim> claims = new ArrayList<>(0);
    for (byte[] indexKey : op.indexKeys()) {
      for (Partition other : store.partitions()) {
        if (other != op.partition() && IndexName.isUnique(indexKey)) {
          claims.add(new Claim(op, other.side(indexKey)));
        }
      }
    }
    return claims;
  }

  /**
   * Two servers' clocks cannot prove that a load is newer than the owner of its unique key. So the
   * loaded entry goes, while a look-up still finds both and answers neither. An owner from before
   * the load is to go after it, and this returns those removals.
   */
  private List<Op> withdrawContested(List<Claim> claims) {
    List<Found> owners =
        store.read(
            claims.stream().map(c -> new Read(c.indexKey, Read.LOOK_UP, Life.KEEP)).toList());
    Set<Slot> contested = new LinkedHashSet<>();
    List<Op> disownings = new ArrayList<>(0);
    for (int i = 0; i < claims.size(); i++) {
      Claim claim = claims.get(i);
      Found owner = owners.get(i);
      Envelope entry = owner.state() == Found.State.LIVE ? owner.envelope() : null;
      if (entry != null || owner.failure() != null) {
        contested.add(Objects.requireNonNull(claim.by.slot()));
      }
      if (entry != null && entry.version() < claim.by.stamp()) {
        disownings.add(claim.disowning());
      }
    }
    write(contested.stream().map(slot -> new Op(Kind.WRITE, slot)).toList());
    return disownings;
  }
}
