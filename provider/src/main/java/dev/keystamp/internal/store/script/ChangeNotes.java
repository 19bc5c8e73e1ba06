package dev.keystamp.internal.store.script;

import dev.keystamp.internal.store.layout.Envelope.Body;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RecentChanges;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.ClearOps.Clear;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.HistoryOps.Adopt;
import dev.keystamp.internal.store.op.HistoryOps.Reconciling;
import dev.keystamp.internal.store.op.HoldOps.HoldAll;
import dev.keystamp.internal.store.op.LockOps.Release;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import dev.keystamp.internal.store.op.TouchOps.Touch;
import java.util.List;

/** Notes in a partition's {@link RecentChanges} what a batch of operations did. */
final class ChangeNotes {
  private ChangeNotes() {}

  static void take(RecentChanges changes, List<Op> ops, List<Reply> replies, long now) {
    changes.ran(now);
    for (int i = 0; i < ops.size(); i++) {
      Op op = ops.get(i);
      Reply reply = replies.get(i);
      RedisKey key = op.key();
      boolean instead = reply.status() == Reply.Status.CLEARED_INSTEAD;
      if (key != null) {
        if (reply.applied()
            && op.invalidates()
            && !(op instanceof Touch || op instanceof Release)) {
          long end = endOf(op.content(), reply, now);
          int bytes = end == RecentChanges.REMOVED ? 0 : op.content().body().bytes().length;
          changes.changed(key, now, end, bytes);
        }
      } else if (op instanceof Reconciling) {
        if (instead || (op instanceof Adopt adopt && adopt.clears() && reply.applied())) {
          changes.restored(now);
        }
      } else if (instead || (reply.applied() && (op instanceof Clear || op instanceof HoldAll))) {
        changes.cleared(now);
      }
    }
  }

  /** A body that comes without a life only names what the operation is about. */
  private static long endOf(Content content, Reply reply, long now) {
    if (content.life() == Life.KEEP || content.body().equals(Body.NONE)) {
      return RecentChanges.REMOVED;
    }
    long life = reply.notes(Reply.EXISTED) ? content.updateLife() : content.life();
    return life == Life.KEEP || life == Life.ETERNAL ? RecentChanges.NO_END : now + life * 1000;
  }
}
