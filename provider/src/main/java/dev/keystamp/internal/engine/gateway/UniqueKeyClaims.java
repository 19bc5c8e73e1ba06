package dev.keystamp.internal.engine.gateway;

import dev.keystamp.internal.store.Store;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Found;
import dev.keystamp.internal.store.op.IndexOps.Disown;
import dev.keystamp.internal.store.op.LoadOps;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Read;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.WriteOps.Write;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Settles clashes on unique keys between a cluster's partitions. Within one, the script does.
 *
 * <p>A written entry that has gained a unique key takes it from the other partitions. A loaded one
 * may not, since two servers' clocks cannot prove which is newer:
 *
 * <ol>
 *   <li>A loader reads row 1, which has the email x.
 *   <li>A writer gives x to row 2, and puts that in another partition.
 *   <li>The loader stores row 1. If it took x, look-ups would find the replaced row.
 * </ol>
 *
 * So a loaded entry whose key is contested goes first, while a look-up still finds two owners and
 * answers neither. An owner from before the load is outdated by it, and goes second.
 */
final class UniqueKeyClaims {
  /**
   * A unique key that an operation has gained, as it is named in another partition.
   *
   * @param position the operation's among those that were sent with it
   */
  record Claim(Op by, int position, RedisKey indexKey) {
    Op disowning() {
      return new Disown(indexKey.partition(), indexKey.spelledName(), /* nearOnly= */ false);
    }
  }

  private final Store store;
  private final Consumer<List<? extends Op>> write;

  /** Takes the way to write that makes a failure good later. */
  UniqueKeyClaims(Store store, Consumer<List<? extends Op>> write) {
    this.store = store;
    this.write = write;
  }

  /** Returns the keys that these have gained, and that are to be taken from other owners. */
  List<Claim> toSettle(List<? extends Op> ops, List<Reply> replies) {
    List<Claim> disownings = new ArrayList<>(0);
    List<Claim> ofLoads = new ArrayList<>(0);
    for (int i = 0; i < ops.size(); i++) {
      if (replies.get(i).notes(Reply.CLAIMS)) {
        for (Claim claim : claimsOf(ops.get(i), i)) {
          if (claim.by instanceof LoadOps.Filling) {
            ofLoads.add(claim);
          } else {
            disownings.add(claim);
          }
        }
      }
    }
    if (!ofLoads.isEmpty()) {
      disownings.addAll(withdrawContested(ofLoads));
    }
    return disownings;
  }

  private List<Claim> claimsOf(Op op, int position) {
    List<Claim> claims = new ArrayList<>(0);
    for (byte[] indexKey : op.content().indexKeys()) {
      for (Partition other : store.partitions()) {
        if (other != op.partition() && IndexName.isUnique(indexKey)) {
          claims.add(new Claim(op, position, other.bookkeepingKey(indexKey)));
        }
      }
    }
    return claims;
  }

  private List<Claim> withdrawContested(List<Claim> claims) {
    List<Found> owners =
        store.read(
            claims.stream().map(c -> new Read(c.indexKey, Read.LOOK_UP, Life.KEEP)).toList());
    Set<RedisKey> contested = new LinkedHashSet<>();
    List<Claim> disownings = new ArrayList<>(0);
    for (int i = 0; i < claims.size(); i++) {
      Claim claim = claims.get(i);
      LoadOps.Filling fill = (LoadOps.Filling) claim.by;
      Found owner = owners.get(i);
      Envelope entry = owner.state() == Found.State.LIVE ? owner.envelope() : null;
      if (entry != null || owner.failure() != null) {
        contested.add(fill.key());
      }
      if (entry != null && entry.version() < fill.began()) {
        disownings.add(claim);
      }
    }
    write.accept(contested.stream().map(Write::removal).toList());
    return disownings;
  }
}
