package dev.keystamp.faults;

import static dev.keystamp.faults.Call.NOTHING;

import dev.keystamp.faults.Call.Op;
import dev.keystamp.faults.Call.Outcome;
import dev.keystamp.faults.Call.Space;
import dev.keystamp.faults.Verdict.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * No stale or wrong read, and no repeated or falling version.
 *
 * <p>A read is stale if a call that replaced its value had returned before the read began. A call
 * that failed binds only its own JVM, and a put that failed may take effect for one more time-out.
 * A commit binds everybody, unless Redis lost keys, and so perhaps its hold, just before.
 */
final class ReadRules {
  private static final int EVERYBODY = -1;

  private enum Reach {
    KEY,
    TEAM,
    CACHE
  }

  /** Calls that replace the same entries for the same readers. */
  private record Scope(Space space, Reach reach, int target, int reader) {}

  private record Name(Space space, int key, long number) {}

  private final History history;
  private final Verdict verdict;
  private final Map<Name, Call> origins = new HashMap<>();
  private final Map<Name, Call> versions = new HashMap<>();

  /** For each rank, the first call to return among those of that rank or a higher one. */
  private final Map<Scope, NavigableMap<Long, Call>> replacements = new HashMap<>();

  ReadRules(History history, Verdict verdict) {
    this.history = history;
    this.verdict = verdict;
  }

  void check() {
    history.calls.forEach(this::index);
    replacements.values().forEach(ReadRules::keepEarliest);
    for (Call call : history.calls) {
      if (call.outcome() == Outcome.WRONG) {
        verdict.add(Violation.WRONG_RESULT, "See the client's log", call);
      } else if ((call.op() == Op.READ || call.op() == Op.LOAD) && call.value() != NOTHING) {
        checkRead(call);
      }
    }
    checkVersionsGrow();
  }

  private void index(Call call) {
    if (call.op() == Op.PUT || call.op() == Op.INVALIDATE) {
      origins.put(new Name(call.space(), call.key(), call.value()), call);
    }
    if ((call.op() == Op.PUT || call.op() == Op.READ) && call.detail() != NOTHING) {
      Call twin = versions.putIfAbsent(new Name(call.space(), call.key(), call.detail()), call);
      if (twin != null && twin.value() != call.value()) {
        verdict.add(Violation.BAD_VERSION, "Two values have one version", twin, call);
      }
    }
    switch (call.op()) {
      case PUT, REMOVE -> replaces(call, Reach.KEY, call.key(), call.start());
      case INVALIDATE -> replaces(call, Reach.KEY, call.key(), call.value());
      case COMMIT -> {
        if (call.ok() && !call.span().touchesAny(history.dataLosses)) {
          replaces(call, Reach.KEY, call.key(), call.value());
        }
      }
      case REMOVE_TEAM -> replaces(call, Reach.TEAM, call.key(), call.start());
      case CLEAR -> replaces(call, Reach.CACHE, NOTHING, call.start());
      default -> {}
    }
  }

  /** A call replaces the values of a lower rank: older puts, or lower revisions of the database. */
  private void replaces(Call call, Reach reach, int target, long rank) {
    int reader = call.ok() ? EVERYBODY : call.client();

    replacements
        .computeIfAbsent(new Scope(call.space(), reach, target, reader), scope -> new TreeMap<>())
        .merge(rank, call, ReadRules::earlier);
  }

  private static void keepEarliest(NavigableMap<Long, Call> byRank) {
    Call earliest = null;
    for (Map.Entry<Long, Call> entry : byRank.descendingMap().entrySet()) {
      earliest = earlier(earliest, entry.getValue());
      entry.setValue(earliest);
    }
  }

  private static Call earlier(Call one, Call other) {
    return one == null || (other != null && other.end() < one.end()) ? other : one;
  }

  private void checkRead(Call read) {
    Call origin = origins.get(new Name(read.space(), read.key(), read.value()));
    long rank;
    if (read.space() == Space.LOADED) {
      // The database changes before its invalidation is recorded, so a revision needs no origin.
      rank = read.value();
    } else if (origin == null || origin.start() > read.end()) {
      verdict.add(Violation.WRONG_RESULT, "Nobody had written the value", read);
      return;
    } else {
      rank = origin.end() + (origin.ok() ? 0 : Limits.TIMEOUT.toNanos());
    }
    Call replacement = replacementBefore(read, rank);
    if (replacement != null && read.span().touchesAny(history.twoMasters)) {
      verdict.staleBesideTwoMasters++;
    } else if (replacement != null) {
      Call[] evidence =
          origin == null ? new Call[] {replacement, read} : new Call[] {origin, replacement, read};
      verdict.add(Violation.STALE_READ, "A replaced value was read", evidence);
    }
  }

  private Call replacementBefore(Call read, long rank) {
    Call first = null;
    for (int reader : new int[] {EVERYBODY, read.client()}) {
      for (Reach reach : Reach.values()) {
        int target =
            switch (reach) {
              case KEY -> read.key();
              case TEAM -> Row.teamOf(read.value());
              case CACHE -> NOTHING;
            };
        NavigableMap<Long, Call> byRank =
            replacements.get(new Scope(read.space(), reach, target, reader));
        Map.Entry<Long, Call> higher = byRank == null ? null : byRank.higherEntry(rank);
        first = earlier(first, higher == null ? null : higher.getValue());
      }
    }
    return first != null && first.end() < read.start() ? first : null;
  }

  private void checkVersionsGrow() {
    List<Call> puts = new ArrayList<>(origins.values());
    puts.removeIf(call -> call.op() != Op.PUT || call.detail() == NOTHING);
    puts.sort((one, other) -> Long.compare(one.value(), other.value()));
    Map<Name, Call> latest = new HashMap<>();
    for (Call put : puts) {
      Call before = latest.put(new Name(put.space(), put.key(), NOTHING), put);
      if (before != null && before.detail() >= put.detail()) {
        verdict.add(Violation.BAD_VERSION, "A later put has no higher version", before, put);
      }
    }
  }
}
