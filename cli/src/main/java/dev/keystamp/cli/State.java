package dev.keystamp.cli;

import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Envelope.Flag;
import org.jspecify.annotations.Nullable;

/** What Redis has under an entry's key. */
enum State {
  MISSING("no entry"),
  LIVE("served to readers"),
  /** Only the store's own read can tell this from LIVE. */
  EXPIRED("not served: its life is over, or Redis evicted one of its index keys"),
  ABSENT("a loader found no row, and that is remembered"),
  LEASED("no value, only a lease"),
  REMOVED("no value, only the source's version of a removal"),
  CLEARED("not served: the cache was cleared since, and it will be deleted");

  final String meaning;

  State(String meaning) {
    this.meaning = meaning;
  }

  static State of(@Nullable Envelope record, long epoch) {
    if (record == null) {
      return MISSING;
    }
    if (record.epoch() != epoch) {
      return CLEARED;
    }
    if (record.hasValue()) {
      return LIVE;
    }
    if (record.has(Flag.ABSENT)) {
      return ABSENT;
    }
    return record.lease() != null ? LEASED : REMOVED;
  }

  /** Whether it still has any effect on the application. */
  boolean counts() {
    return this != MISSING && this != CLEARED;
  }
}
