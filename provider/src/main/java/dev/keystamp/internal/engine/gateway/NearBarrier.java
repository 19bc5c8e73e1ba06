package dev.keystamp.internal.engine.gateway;

import dev.keystamp.internal.engine.near.Acknowledgements;
import dev.keystamp.internal.engine.near.InvalidationClock;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.IndexOps.Disown;
import dev.keystamp.internal.store.op.IndexOps.Fence;
import dev.keystamp.internal.store.op.IndexOps.HoldGroup;
import dev.keystamp.internal.store.op.LoadOps;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.Reply.Receipt;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Lets a write return only when no near cache, here or elsewhere, holds what it replaced. */
final class NearBarrier {
  private final InvalidationClock local;
  private final Acknowledgements acknowledgements;

  NearBarrier(InvalidationClock local, Acknowledgements acknowledgements) {
    this.local = local;
    this.acknowledgements = acknowledgements;
  }

  /** Drops this JVM's copies, and waits until the other holders have dropped theirs. */
  void pass(List<? extends Op> ops, List<Reply> replies) {
    Map<Receipt, Partition> awaited = null;
    for (int i = 0; i < ops.size(); i++) {
      Op op = ops.get(i);
      Reply reply = replies.get(i);
      dropCopies(op, reply.applied());
      if (!reply.receipt().holders().isEmpty() && mayHaveReplaced(op, reply)) {
        awaited = awaited == null ? new IdentityHashMap<>() : awaited;
        awaited.put(reply.receipt(), op.partition());
      }
    }
    if (awaited != null) {
      acknowledgements.await(awaited);
    }
  }

  private static boolean mayHaveReplaced(Op op, Reply reply) {
    return op instanceof LoadOps.Filling
        ? reply.applied() && reply.notes(Reply.EXISTED | Reply.CLAIMS)
        : op.invalidates();
  }

  /** Drops this JVM's copies of what an operation has, or may have, replaced. */
  void dropCopies(Op op, boolean applied) {
    if (!op.invalidates()) {
      return;
    }
    boolean ofGroup = op instanceof Disown || (op instanceof HoldGroup && applied);
    RedisKey key = op.key();
    if (key != null) {
      local.drop(key.bytes());
    } else if (!(ofGroup || (op instanceof Fence && applied))) {
      local.dropAll(op.partition());
    }
    for (byte[] indexKey : op.content().indexKeys()) {
      if (ofGroup || IndexName.isUnique(indexKey)) {
        local.drop(new Bytes(indexKey));
      }
    }
  }

  void close() {
    acknowledgements.close();
  }
}
