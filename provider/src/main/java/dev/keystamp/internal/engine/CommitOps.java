package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.Envelope;
import dev.keystamp.internal.engine.Intent.Condition;
import dev.keystamp.internal.engine.Step.Plan;
import dev.keystamp.internal.store.Op;
import dev.keystamp.internal.store.Op.Kind;
import dev.keystamp.internal.store.Wire.Life;
import dev.keystamp.internal.store.Wire.Option;
import java.util.List;

/** Asks the expiry policy about a step, and turns the step into the operation that commits it. */
final class CommitOps<K, V> {
  private final Parts<K, V> parts;
  private final Listeners<K, V> listeners;

  CommitOps(Parts<K, V> parts, Listeners<K, V> listeners) {
    this.parts = parts;
    this.listeners = listeners;
  }

  Op of(Step<K, V> step) {
    if (step.plan == Plan.FILL) {
      return fillOp(step);
    }
    if (!step.decided) {
      return directOp(step);
    }
    Leases.Lease lease = step.lease;
    Envelope prior = step.prior;
    if (!step.changes()) {
      long life = step.plan == Plan.ACCESS ? parts.expiry().access() : Life.KEEP;
      if (lease != null) {
        // Unless the source changes only through a writer, a refusal for want of an entry voids
        // all that a removal does.
        boolean voids =
            prior == null
                && step.intent.processor == null
                && parts.definition().writeThrough() == null;
        return voids ? lease.op(Kind.WRITE_LOCKED) : lease.op(Kind.RELEASE).ttl(life);
      }
      // This removes a value that cannot be decoded here. Otherwise the version is 0, which no
      // entry has, so it has only the consequences of a refused condition.
      return prior == null || life == Life.KEEP
          ? new Op(Kind.WRITE_IF_VERSION, step.slot).stamp(step.ignoredVersion)
          : new Op(Kind.TOUCH, step.slot).stamp(prior.version()).ttl(life);
    }
    Op op;
    if (lease != null) {
      op = lease.op(Kind.WRITE_LOCKED);
    } else if (prior != null) {
      op = new Op(Kind.WRITE_IF_VERSION, step.slot).stamp(prior.version());
    } else {
      op = new Op(Kind.WRITE_IF_ABSENT, step.slot).stamp(step.ignoredVersion);
    }
    return step.plan == Plan.REMOVE ? op : storing(op, step, lifeOf(step, prior != null));
  }

  private long lifeOf(Step<K, V> step, boolean updates) {
    if (step.intent.life != Expiry.BY_POLICY) {
      return step.intent.life;
    }
    return updates ? parts.expiry().update() : parts.expiry().creation();
  }

  /** Adds the value, unless its life is over before it begins. */
  private Op storing(Op op, Step<K, V> step, long life) {
    step.stillborn = life == 0;
    return step.stillborn
        ? op
        : op.body(step.encoded.body(), step.encoded.indexKeys()).ttl(parts.expiry().kept(life));
  }

  private Op directOp(Step<K, V> step) {
    Intent<K, V> intent = step.intent;
    Op op = new Op(intent.condition.kind, step.slot);
    if (intent.returnsOld || intent.condition == Condition.ABSENT || listeners.wantOldValues()) {
      op.with(Option.RECORD);
    }
    op.stamp(intent.condition == Condition.VERSION ? intent.version : step.ignoredVersion);
    if (intent.condition == Condition.NEWER) {
      op.source(intent.version);
    }
    if (intent.indexKey != null) {
      return op.indexKey(intent.indexKey);
    }
    if (step.plan == Plan.REMOVE) {
      return intent.condition == Condition.NEWER
          ? op.ttl(nonZero(parts.expiry().ofLoad(lifeOf(step, false))))
          : op;
    }
    long created = lifeOf(step, false);
    storing(op, step, created);
    if (step.stillborn) {
      return op.ttl(1);
    }
    boolean updates = parts.expiry().predictable() && step.ignoredVersion == 0;
    return op.ttl(
        parts.expiry().kept(created), parts.expiry().kept(updates ? lifeOf(step, true) : created));
  }

  private static long nonZero(long life) {
    return life == 0 ? 1 : life;
  }

  private Op fillOp(Step<K, V> step) {
    Leases.Lease lease = step.lease;
    Op op =
        lease != null
            ? lease.op(Kind.FILL)
            : new Op(step.fillsSince ? Kind.FILL_SINCE : Kind.FILL, step.slot)
                .stamp(step.fillStamp);
    op.with(listeners.wantOldValues() ? Option.RECORD | Option.RELOAD : Option.RELOAD);
    if (step.value != null) {
      long life = lifeOf(step, step.fillsOver);
      return storing(
          op, step, step.intent.life == Expiry.BY_POLICY ? parts.expiry().ofLoad(life) : life);
    }
    return op.body(step.encoded.body(), List.of())
        .ttl(Math.max(1, parts.settings().absentTtl().toMillis()));
  }
}
