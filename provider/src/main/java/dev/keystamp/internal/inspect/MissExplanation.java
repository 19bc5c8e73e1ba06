package dev.keystamp.internal.inspect;

import static dev.keystamp.internal.inspect.StoredEntries.instantOf;
import static java.util.Comparator.comparingLong;

import dev.keystamp.internal.engine.fleet.FleetAnswer;
import dev.keystamp.internal.engine.fleet.FleetInquiry;
import dev.keystamp.internal.store.RecordInspector.InspectedRecord;
import dev.keystamp.internal.store.layout.Control;
import dev.keystamp.internal.store.layout.RecentChanges;
import dev.keystamp.internal.store.layout.RecentChanges.Memory;
import dev.keystamp.spi.inspect.EntryState;
import dev.keystamp.spi.inspect.MissReason;
import dev.keystamp.spi.observe.MissCause;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out why a key has no entry. A record that is still in Redis says so itself. Otherwise the
 * latest thing that any running JVM remembers of the key is set against the start of its
 * partition's epoch.
 */
final class MissExplanation {
  private static final String FORGOTTEN =
      "Redis may have evicted it, or it was removed by a tool, by a JVM that has stopped or is silent, or so long ago that no JVM remembers.";

  private record Witness(String jvm, Memory memory) {}

  private final InspectedRecord seen;
  private final Control control;
  private final boolean restored;
  private final List<Witness> witnesses = new ArrayList<>();
  private final boolean allAnswered;

  private MissExplanation(
      String key,
      InspectedRecord seen,
      Control control,
      boolean restored,
      FleetInquiry.FleetAnswers fleet) {
    this.seen = seen;
    this.control = control;
    this.restored = restored;
    for (FleetAnswer answer : fleet.answers().values()) {
      answer.memories().stream()
          .filter(each -> each.key().equals(key))
          .forEach(each -> witnesses.add(new Witness(answer.jvm(), each.memory())));
    }
    this.allAnswered = fleet.silent().isEmpty();
  }

  /**
   * Empty if the key has an entry.
   *
   * @param restored whether a restart or failover began the partition's epoch
   */
  static Optional<MissReason> of(
      String key,
      InspectedRecord seen,
      Control control,
      boolean restored,
      FleetInquiry.FleetAnswers fleet) {
    return Optional.ofNullable(
        switch (seen.state()) {
          case LIVE -> null;
          case ABSENT -> reason(MissCause.NO_ROW, "A loader found no row, and that is remembered.");
          case LEASED ->
              reason(MissCause.LEASED, "A load, a processor or a transaction has the key now.");
          case REMOVED -> reason(MissCause.INVALIDATED, "It was removed by removeIfNewer.");
          case EXPIRED ->
              seen.life() == 0
                  ? reason(MissCause.EXPIRED, "Its life is over. It is kept for stale-if-error.")
                  : reason(MissCause.EVICTED, "Redis evicted one of its index keys.");
          case MISSING, CLEARED -> new MissExplanation(key, seen, control, restored, fleet).gone();
        });
  }

  private MissReason gone() {
    Witness last =
        witnesses.stream()
            .filter(witness -> witness.memory.changedAt() != 0)
            .max(comparingLong(witness -> witness.memory.changedAt()))
            .orElse(null);
    if (last == null) {
      if (seen.state() != EntryState.CLEARED) {
        return unheardOf();
      }
      return control.floor() == 0 ? emptied() : dropped();
    }
    long changedAt = last.memory.changedAt();
    MissReason reason = after(last);
    boolean complete =
        allAnswered
            && witnesses.stream().allMatch(each -> each.memory.forgottenUntil() < changedAt);
    return complete || reason.cause() == MissCause.UNKNOWN
        ? reason
        : new MissReason(
            reason.cause(),
            reason.at(),
            reason.jvm(),
            reason.explanation()
                + " A JVM that is silent, or has forgotten, may have stored it since.",
            true);
  }

  private MissReason after(Witness last) {
    Memory memory = last.memory;
    if (memory.endsAt() == RecentChanges.REMOVED) {
      return reason(
          MissCause.INVALIDATED, memory.changedAt(), last.jvm, "It was invalidated or removed.");
    }
    boolean inThisEpoch = control.epoch() != 0 && memory.changedAt() >= control.epoch();
    boolean endedFirst = memory.endsAt() <= (inThisEpoch ? seen.now() : control.epoch());
    if (!inThisEpoch && (seen.state() == EntryState.CLEARED || !endedFirst)) {
      return emptied();
    }
    if (memory.changedAt() <= control.floor() && control.floor() < memory.endsAt()) {
      return dropped();
    }
    String stored = "%s stored it at %s".formatted(last.jvm, instantOf(memory.changedAt()));
    return endedFirst
        ? reason(MissCause.EXPIRED, memory.endsAt(), null, stored + ", and its life has ended.")
        : reason(MissCause.UNKNOWN, "The reason is no longer known. " + stored + ". " + FORGOTTEN);
  }

  private MissReason dropped() {
    return reason(
        MissCause.OUTAGE,
        control.floor(),
        null,
        "Entries were dropped, since an outage may have cost an invalidation.");
  }

  private MissReason emptied() {
    long epoch = control.epoch();
    if (epoch == 0) {
      return reason(
          MissCause.EVICTED,
          "Redis has lost the cache's control record, by a flush, a restart or eviction.");
    }
    if (restored) {
      return reason(
          MissCause.FAILOVER, epoch, null, "The cache was emptied after a restart or failover.");
    }
    // A clear's epoch is its time, unless that would not be above the epoch before it.
    Optional<String> clearer =
        witnesses.stream()
            .filter(witness -> witness.memory.clearedAt() >= epoch - 1)
            .map(Witness::jvm)
            .findAny();
    return clearer.isPresent() || control.littered()
        ? reason(MissCause.CLEARED, epoch, clearer.orElse(null), "The cache was cleared.")
        : reason(
            MissCause.UNKNOWN,
            epoch,
            null,
            "The cache was emptied, and the reason is no longer known. It was cleared by a tool or by a JVM that has stopped, or Redis was flushed or restarted, or evicted the control record.");
  }

  private MissReason unheardOf() {
    boolean watchedThroughout =
        control.epoch() == 0
            || witnesses.stream()
                .map(witness -> witness.memory.untouchedSince())
                .anyMatch(since -> since != 0 && since <= control.epoch());
    boolean nothingForgotten =
        allAnswered
            && !witnesses.isEmpty()
            && witnesses.stream().allMatch(witness -> witness.memory.untouchedSince() != 0);
    return watchedThroughout && nothingForgotten
        ? untraced(MissCause.NEVER_CACHED, "No JVM that runs now has ever stored it.")
        : untraced(
            MissCause.UNKNOWN,
            "The reason is no longer known. It may never have been cached, or have expired. "
                + FORGOTTEN);
  }

  private static MissReason reason(MissCause cause, String explanation) {
    return new MissReason(cause, null, null, explanation, true);
  }

  private static MissReason untraced(MissCause cause, String explanation) {
    return new MissReason(cause, null, null, explanation, false);
  }

  private static MissReason reason(MissCause cause, long at, @Nullable String jvm, String text) {
    return new MissReason(cause, instantOf(at), jvm, text, true);
  }
}
