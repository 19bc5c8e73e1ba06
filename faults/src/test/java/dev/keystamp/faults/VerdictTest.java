package dev.keystamp.faults;

import static dev.keystamp.faults.Call.Op.CLEAR;
import static dev.keystamp.faults.Call.Op.INCREMENT;
import static dev.keystamp.faults.Call.Op.INVALIDATE;
import static dev.keystamp.faults.Call.Op.LOAD;
import static dev.keystamp.faults.Call.Op.PUT;
import static dev.keystamp.faults.Call.Op.READ;
import static dev.keystamp.faults.Call.Op.REMOVE;
import static dev.keystamp.faults.Call.Op.REMOVE_TEAM;
import static dev.keystamp.faults.Call.Op.STALL;
import static dev.keystamp.faults.Call.Op.SWAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.faults.Call.Op;
import dev.keystamp.faults.Call.Outcome;
import dev.keystamp.faults.Call.Space;
import dev.keystamp.faults.Verdict.Violation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The checker, on histories that just keep a rule and then just break it. Times are in ms. */
class VerdictTest {
  private static final int KEY = 1;

  private final History history = new History();

  @ParameterizedTest
  @EnumSource(names = {"PUT", "REMOVE", "CLEAR", "REMOVE_TEAM"})
  void aValueMayBeReadUntilItsReplacementReturns(Op replacement) {
    ok(PUT, 1, 0, 10);
    ok(replacement, 2, 20, 30);
    ok(READ, 1, 29, 40);
    expect();
    ok(READ, 1, 31, 40);
    expect(Violation.STALE_READ);
  }

  @Test
  void aClearMaySpareAPutThatOverlapsItAndATeamsRemovalSparesOtherTeams() {
    ok(PUT, 2, 0, 21);
    ok(CLEAR, 0, 20, 30);
    ok(REMOVE_TEAM, 0, 40, 50);
    ok(READ, 2, 60, 70);
    expect();
  }

  @Test
  void aQuickReplacementCountsThoughASlowOneBeganFirst() {
    ok(PUT, 1, 0, 10);
    ok(CLEAR, 0, 20, 900);
    ok(REMOVE, 0, 30, 40);
    ok(CLEAR, 0, 35, 900);
    ok(READ, 1, 50, 60);
    expect(Violation.STALE_READ);
  }

  @Test
  void aFailedWriteBindsOnlyItsOwnJvm() {
    ok(PUT, 1, 0, 10);
    add(7, REMOVE, 0, 0, 20, 30, Outcome.FAILED);
    ok(READ, 1, 40, 50);
    expect();
    add(7, READ, 1, 0, 40, 50, Outcome.OK);
    expect(Violation.STALE_READ);
  }

  @Test
  void aFailedPutMayLandForOneTimeOut() {
    add(7, PUT, 1, 0, 0, 10, Outcome.FAILED);
    ok(PUT, 2, 500, 505);
    ok(READ, 1, 600, 610);
    expect();
    ok(PUT, 3, 520, 530);
    expect(Violation.STALE_READ);
  }

  @Test
  void aLoadMayNotReturnARevisionBelowAnInvalidatedOne() {
    ok(INVALIDATE, 3, 0, 10);
    ok(INVALIDATE, 2, 0, 20);
    ok(LOAD, 3, 30, 40);
    ok(LOAD, 1, 9, 40);
    expect();
    ok(LOAD, 2, 11, 40);
    expect(Violation.STALE_READ);
  }

  @Test
  void aFailoverExcusesOnlyAReadWhileTheOldMasterStillRuns() {
    history.setbacks.add(span(15, 100));
    history.twoMasters.add(span(15, 65));
    ok(PUT, 1, 0, 10);
    ok(PUT, 2, 20, 30);
    ok(READ, 1, 60, 70);
    assertThat(expect().staleBesideTwoMasters).isOne();

    ok(READ, 1, 80, 90);
    expect(Violation.STALE_READ);
  }

  @Test
  void aCommitBindsEverybodyUnlessItsHoldMayHaveBeenLost() {
    ok(Op.COMMIT, 2, 0, 10);
    add(7, LOAD, 1, 0, 11, 20, Outcome.OK);
    expect(Violation.STALE_READ);

    history.dataLosses.add(span(5, 6));
    expect();
  }

  @Test
  void aValueFromNowhereIsWrong() {
    ok(READ, 1, 0, 10);
    expect(Violation.WRONG_RESULT);
    ok(PUT, 1, 11, 20);
    expect(Violation.WRONG_RESULT);
  }

  @Test
  void whatAClientFoundWrongIsReported() {
    add(0, READ, 0, 0, 0, 10, Outcome.WRONG);
    expect(Violation.WRONG_RESULT);
  }

  @Test
  void versionsGrow() {
    add(0, PUT, 1, 100, 0, 10, Outcome.OK);
    add(0, PUT, 2, 101, 20, 30, Outcome.OK);
    expect();
    add(0, PUT, 3, 99, 40, 50, Outcome.OK);
    expect(Violation.BAD_VERSION);
  }

  @Test
  void aVersionNamesOneValue() {
    add(0, PUT, 1, 100, 0, 10, Outcome.OK);
    ok(PUT, 2, 20, 30);
    add(0, READ, 2, 100, 40, 50, Outcome.OK);
    expect(Violation.BAD_VERSION);
  }

  @ParameterizedTest
  @EnumSource(names = {"INCREMENT", "SWAP"})
  void aCountIsConfirmedOnce(Op op) {
    ok(op, 1, 0, 10);
    add(0, op, 2, 0, 20, 30, Outcome.FAILED);
    ok(op, 2, 40, 50);
    expect();
    ok(op, 2, 60, 70);
    expect(Violation.LOST_INCREMENT);
    history.twoMasters.add(span(45, 55));
    expect();
  }

  @Test
  void aCountFollowsOneThatSomeCallMade() {
    ok(INCREMENT, 1, 0, 10);
    ok(INCREMENT, 3, 40, 50);
    expect(Violation.DOUBLED_INCREMENT);
    add(7, INCREMENT, 2, 0, 20, 30, Outcome.UNKNOWN);
    expect();
  }

  @Test
  void aCounterStartsAgainOnlyIfRedisLostIt() {
    history.dataLosses.add(span(0, 5));
    ok(INCREMENT, 1, 10, 20);
    add(0, INCREMENT, 1, 77, 40, 50, Outcome.OK);
    expect(Violation.LOST_INCREMENT);
    history.dataLosses.add(span(25, 30));
    assertThat(expect().countersLostByRedis).isEqualTo(1);
  }

  @Test
  void aCallEndsByItsDeadlineUnlessItsJvmStoodStill() {
    long deadline = Limits.deadline(READ).toMillis();
    ok(READ, 0, 0, deadline);
    expect();
    add(0, READ, 0, 0, 0, deadline + 100, Outcome.UNKNOWN);
    add(7, STALL, 0, 0, 0, 500, Outcome.OK);
    expect(Violation.PAST_DEADLINE);
    ok(STALL, 0, 0, 100);
    expect();
  }

  @Test
  void recoveryTakesFiveSecondsAtMost() {
    history.recoveries.add(new History.Recovery("freeze", 0, span(0, 5000)));
    expect();
    history.recoveries.add(new History.Recovery("freeze", 1, span(0, 5001)));
    expect(Violation.SLOW_RECOVERY);
  }

  @Test
  void nothingGrows() {
    Usage early = new Usage(20, 20, 1 << 20);
    List<Usage> samples = new ArrayList<>(Collections.nCopies(Limits.SAMPLES_FOR_GROWTH, early));
    history.usage.put(0, samples);
    Collections.fill(
        samples.subList(samples.size() - 2, samples.size()), new Usage(99, 99, 9 << 20));
    expect();
    for (Usage late :
        List.of(new Usage(99, 20, 0), new Usage(20, 99, 0), new Usage(20, 20, 9 << 20))) {
      Collections.fill(
          samples.subList(samples.size() - Limits.SAMPLES_AT_THE_END, samples.size()), late);
      expect(Violation.GROWTH);
    }
  }

  @Test
  void aClosedManagerLeavesNoThread() {
    history.beforeOpen.put(0, new Usage(6, 30, 0));
    history.afterClose.put(0, new Usage(7, 30, 0));
    expect(Violation.GROWTH);
  }

  @Test
  void aCallThatNeverEndedIsStillInTheHistory(@TempDir Path directory) {
    Recorder recorder = new Recorder(directory.resolve("history"));
    recorder.begin(Op.BULK, Space.INDEXED, 0, 0, 5);
    recorder.part(PUT, 3, 4);

    assertThat(Recorder.read(directory.resolve("history"), 2, 9))
        .containsExactly(
            new Call(2, Op.BULK, Space.INDEXED, 0, 0, 0, 5, 9, Outcome.UNKNOWN, false),
            new Call(2, PUT, Space.INDEXED, 3, 4, 0, 5, 9, Outcome.UNKNOWN, true));
  }

  private Verdict expect(Violation... violations) {
    Verdict verdict = Verdict.of(history);
    assertThat(verdict.violations.keySet()).containsExactly(violations);
    return verdict;
  }

  private Call ok(Op op, long value, long start, long end) {
    return add(0, op, value, 0, start, end, Outcome.OK);
  }

  private Call add(
      int client, Op op, long value, long detail, long start, long end, Outcome outcome) {
    Space space =
        op == INCREMENT || op == SWAP
            ? Space.COUNTERS
            : op == LOAD || op == INVALIDATE || op == Op.COMMIT ? Space.LOADED : Space.INDEXED;
    Span span = span(start, end);
    Call call =
        new Call(client, op, space, KEY, value, detail, span.start(), span.end(), outcome, false);
    history.calls.add(call);
    return call;
  }

  private static Span span(long start, long end) {
    return new Span(start * 1_000_000, end * 1_000_000);
  }
}
