package dev.keystamp.internal.engine.write;

import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.entry.Expiry;
import dev.keystamp.internal.engine.event.Listeners;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.write.Intent.Precondition;
import dev.keystamp.internal.engine.write.Step.Direct;
import dev.keystamp.internal.engine.write.Step.Keep;
import dev.keystamp.internal.engine.write.Step.Replace;
import dev.keystamp.internal.engine.write.Step.StoreRow;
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
    if (step instanceof Direct) {
      return direct(step.edit());
    } else if (step instanceof Replace<K, V> replace) {
      return replacing(replace);
    } else if (step instanceof Keep<K, V> keep) {
      return keeping(keep);
    }
    return new Fill(
        step.edit().key,
        expiry.ofLoad(((StoreRow<K, V>) step).row(), Expiry.BY_POLICY, false),
        requireNonNull(step.premise().lock()).token.stamp(),
        listeners.wantOldValues());
  }

  private Op direct(Edit<K, V> edit) {
    Intent<K, V> intent = edit.intent;
    RedisKey key = edit.key;
    Content content = directContent(edit);
    boolean shows =
        intent.returnsOld || intent.condition == Precondition.ABSENT || listeners.wantOldValues();
    return switch (intent.condition) {
      case BLIND -> new Write(key, content, shows);
      case SWAP -> new WriteIf(key, content, WriteOps.Condition.UNLOCKED, 0, shows);
      case ABSENT -> new WriteIf(key, content, WriteOps.Condition.ABSENT, 0, shows);
      case PRESENT -> new WriteIf(key, content, WriteOps.Condition.PRESENT, 0, shows);
      case VERSION -> new WriteIf(key, content, WriteOps.Condition.VERSION, intent.version, shows);
      case NEWER -> new WriteIfNewer(key, content, intent.version, shows);
      case LISTED -> new RemoveIfListed(key, requireNonNull(intent.indexKey), shows);
      case EQUAL, PROCESSOR ->
          throw new IllegalStateException("Redis cannot decide " + intent.condition);
    };
  }

  private Content directContent(Edit<K, V> edit) {
    Intent<K, V> intent = edit.intent;
    if (intent.value == null && intent.condition != Precondition.NEWER) {
      return Content.NONE;
    }
    long created = lifeOf(intent, false);
    if (created == 0) {
      return Encoded.NOTHING.content(1);
    } else if (intent.value == null) {
      // The source's version of a deleted row stays for as long as a loaded entry would.
      return Encoded.NOTHING.content(expiry.ofLoad(created));
    }
    long updated = expiry.predictable() ? lifeOf(intent, true) : created;
    return expiry
        .living(edit.encoded, intent.life)
        .content(expiry.kept(created), expiry.kept(updated));
  }

  private Op replacing(Replace<K, V> step) {
    Edit<K, V> edit = step.edit();
    Envelope entry = step.premise().entry();
    Leases.HeldLease lock = step.premise().lock();
    long life = step.value() == null ? 0 : lifeOf(edit.intent, entry != null);
    Content content =
        life == 0
            ? Content.NONE
            : expiry.living(step.encoded(), edit.intent.life).content(expiry.kept(life));
    if (lock != null) {
      return lock.write(content, step.readThrough() && step.value() != null);
    }
    return entry != null
        ? new WriteIf(edit.key, content, WriteOps.Condition.VERSION, entry.version(), false)
        : new WriteIf(
            edit.key, content, WriteOps.Condition.ABSENT, step.premise().ignoredVersion(), false);
  }

  /**
   * A refusal for want of an entry must void all that a removal does, unless the source changes
   * only through a writer:
   *
   * <ol>
   *   <li>A load reads the old row.
   *   <li>The caller changes the row, calls {@code replace}, and hears that nothing is cached.
   *   <li>The load stores the old row.
   * </ol>
   */
  private Op keeping(Keep<K, V> step) {
    Edit<K, V> edit = step.edit();
    Envelope entry = step.premise().entry();
    Leases.HeldLease lock = step.premise().lock();
    long life = step.accessed() ? expiry.access() : Life.KEEP;
    if (lock != null) {
      boolean voids =
          entry == null && edit.intent.processor == null && definition.writeThrough() == null;
      return voids ? lock.write(Content.NONE, false) : lock.release(life);
    }
    // This removes a value that cannot be decoded here. Otherwise the version is 0, which no entry
    // has, so it has only the consequences of a refused condition.
    return entry == null || life == Life.KEEP
        ? WriteIf.removalOf(edit.key, step.premise().ignoredVersion())
        : new Touch(edit.key, entry.version(), life);
  }

  private long lifeOf(Intent<K, V> intent, boolean updates) {
    if (intent.life != Expiry.BY_POLICY) {
      return intent.life;
    }
    long life = updates ? expiry.update() : expiry.creation();
    return intent.copy == null ? life : expiry.ofLoad(life);
  }
}
