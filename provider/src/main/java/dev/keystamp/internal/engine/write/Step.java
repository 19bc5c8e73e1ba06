package dev.keystamp.internal.engine.write;

import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.store.layout.Envelope;
import org.jspecify.annotations.Nullable;

/** What one try at an edit is going to commit. */
sealed interface Step<K, V> {
  Edit<K, V> edit();

  /** What it was decided on. */
  Premise<V> premise();

  /** What a processor has returned. */
  default @Nullable Object result() {
    return null;
  }

  /**
   * What was read before a step was decided.
   *
   * @param entry the live entry, if there is one
   * @param ignoredVersion the version of an entry that counts as absent, because it cannot be
   *     decoded
   * @param old the entry's value, if the caller wants it back
   * @param lock what keeps the entry as it was read; without one, its version has to
   */
  record Premise<V>(
      @Nullable Envelope entry,
      long ignoredVersion,
      @Nullable V old,
      Leases.@Nullable HeldLease lock) {}

  /** Nothing was read, since Redis checks the intent's condition. */
  record Direct<K, V>(Edit<K, V> edit) implements Step<K, V> {
    @Override
    public Premise<V> premise() {
      return new Premise<V>(null, 0, null, null);
    }
  }

  /**
   * The entry is replaced or, without a value, removed.
   *
   * @param readThrough whether a processor has read its row through the loader
   */
  record Replace<K, V>(
      Edit<K, V> edit,
      Premise<V> premise,
      @Nullable V value,
      Encoded encoded,
      boolean readThrough,
      @Nullable Object result)
      implements Step<K, V> {}

  /**
   * The entry stays as it is.
   *
   * @param accessed whether the expiry policy is to hear of a read
   */
  record Keep<K, V>(Edit<K, V> edit, Premise<V> premise, boolean accessed, @Nullable Object result)
      implements Step<K, V> {
    /** The step of an edit that has failed, which only gives its lock up. */
    static <K, V> Keep<K, V> abandoning(Edit<K, V> edit, Premise<V> premise) {
      return new Keep<>(edit, premise, false, null);
    }
  }

  /** The row that a processor has read through is stored, as a load's result. */
  record StoreRow<K, V>(Edit<K, V> edit, Premise<V> premise, Encoded row, @Nullable Object result)
      implements Step<K, V> {}
}
