package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.write.Intent.Condition;
import dev.keystamp.internal.engine.write.Step.Plan;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Life;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import dev.keystamp.internal.store.op.IndexOps.RemoveIfListed;
import dev.keystamp.internal.store.op.LoadOps.Fill;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.TouchOps.Touch;
import dev.keystamp.internal.store.op.WriteOps;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.internal.store.op.WriteOps.WriteIf;
import dev.keystamp.internal.store.op.WriteOps.WriteIfNewer;

/** Asks the expiry policy about a step, and turns the step into the operation that commits it. */
final class CommitOps<K, V> {
  private final CacheDefinition<K, V> definition;
  private final Expiry expiry;
  private final Listeners<K, V> listeners;

  CommitOps(CacheDefinition<K, V> definition, Expiry expiry, Listeners<K, V> listeners) {
    this.definition = definition;
    this.expiry = expiry;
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
      long life = step.plan == Plan.ACCESS ? expiry.access() : Life.KEEP;
      if (lease != null) {
        // Unless the source changes only through a writer, a refusal for want of an entry voids
        // all that a removal does.
        boolean voids =
            prior == null && step.intent.processor == null && definition.writeThrough() == null;
        return voids ? lease.write(Content.NONE, false) : lease.release(life);
      }
      // This removes a value that cannot be decoded here. Otherwise the version is 0, which no
      // entry has, so it has only the consequences of a refused condition.
      return prior == null || life == Life.KEEP
          ? WriteIf.removalOf(step.redisKey, step.ignoredVersion)
          : new Touch(step.redisKey, prior.version(), life);
    }
    Content content =
        step.plan == Plan.REMOVE ? Content.NONE : contentOf(step, lifeOf(step, prior != null));
    if (lease != null) {
      return lease.write(content, step.readThrough && step.plan == Plan.STORE);
    }
    return prior != null
        ? new WriteIf(step.redisKey, content, WriteOps.Condition.VERSION, prior.version(), false)
        : new WriteIf(
            step.redisKey, content, WriteOps.Condition.ABSENT, step.ignoredVersion, false);
  }

  private long lifeOf(Step<K, V> step, boolean updates) {
    if (step.intent.life != Expiry.BY_POLICY) {
      return step.intent.life;
    }
    long life = updates ? expiry.update() : expiry.creation();
    return step.intent.copy == null ? life : expiry.ofLoad(life);
  }

  /** The value, unless its life is over before it begins. */
  private Content contentOf(Step<K, V> step, long life) {
    step.stillborn = life == 0;
    return step.stillborn
        ? Content.NONE
        : expiry.living(step.encoded, step.intent.life).content(expiry.kept(life));
  }

  private Op directOp(Step<K, V> step) {
    Intent<K, V> intent = step.intent;
    RedisKey key = step.redisKey;
    Content content = directContent(step);
    boolean shows =
        intent.returnsOld || intent.condition == Condition.ABSENT || listeners.wantOldValues();
    return switch (intent.condition) {
      case BLIND -> new Write(key, content, shows);
      case SWAP -> new WriteIf(key, content, WriteOps.Condition.UNLOCKED, 0, shows);
      case ABSENT ->
          new WriteIf(key, content, WriteOps.Condition.ABSENT, step.ignoredVersion, shows);
      case PRESENT -> new WriteIf(key, content, WriteOps.Condition.PRESENT, 0, shows);
      case VERSION -> new WriteIf(key, content, WriteOps.Condition.VERSION, intent.version, shows);
      case NEWER -> new WriteIfNewer(key, content, intent.version, shows);
      case LISTED -> new RemoveIfListed(key, requireNonNull(intent.indexKey), shows);
      case EQUAL, PROCESSOR ->
          throw new IllegalStateException("Redis cannot decide " + intent.condition);
    };
  }

  private Content directContent(Step<K, V> step) {
    if (step.plan == Plan.REMOVE) {
      // The source's version of a deleted row stays for as long as a loaded entry would.
      return step.intent.condition == Condition.NEWER
          ? Encoded.NOTHING.content(nonZero(expiry.ofLoad(lifeOf(step, false))))
          : Content.NONE;
    }
    long created = lifeOf(step, false);
    step.stillborn = created == 0;
    if (step.stillborn) {
      return Encoded.NOTHING.content(1);
    }
    boolean updates = expiry.predictable() && step.ignoredVersion == 0;
    return expiry
        .living(step.encoded, step.intent.life)
        .content(expiry.kept(created), expiry.kept(updates ? lifeOf(step, true) : created));
  }

  private static long nonZero(long life) {
    return life == 0 ? 1 : life;
  }

  private Op fillOp(Step<K, V> step) {
    Content content = expiry.ofLoad(step.encoded, Expiry.BY_POLICY, false);
    step.stillborn = content.equals(Content.NONE);
    return new Fill(
        step.redisKey,
        content,
        requireNonNull(step.lease).token.stamp(),
        listeners.wantOldValues());
  }
}
