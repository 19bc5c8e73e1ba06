package dev.keystamp.faults;

import dev.keystamp.faults.Call.Op;
import dev.keystamp.faults.Verdict.Violation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * No call past its deadline, quick recovery, and no growth. Time in which a client's JVM did not
 * run, because it was paused or the machine was busy, does not count against it.
 */
final class ServiceRules {
  /** The JDK keeps a few descriptors once it has used sockets, and loaded classes stay. */
  private static final Usage LEFT_AFTER_CLOSE = new Usage(0, 2, 16 << 20);

  private final History history;
  private final Verdict verdict;
  private final Map<Integer, List<Span>> stalls = new HashMap<>();

  ServiceRules(History history, Verdict verdict) {
    this.history = history;
    this.verdict = verdict;
    for (Call call : history.calls) {
      if (call.op() == Op.STALL) {
        stalls.computeIfAbsent(call.client(), client -> new ArrayList<>()).add(call.span());
      }
    }
  }

  void check() {
    history.calls.forEach(this::checkDeadline);
    history.recoveries.forEach(this::checkRecovery);
    history.usage.forEach(this::checkGrowth);
    history.afterClose.forEach(this::checkClose);
  }

  private long running(int client, Span span) {
    return span.nanosOutside(stalls.getOrDefault(client, List.of()));
  }

  private void checkDeadline(Call call) {
    long deadline = Limits.deadline(call.op()).toNanos();
    if (call.op() != Op.STALL
        && !call.part()
        && call.span().nanos() > Math.min(deadline, verdict.longestCall)) {
      long nanos = running(call.client(), call.span());
      verdict.longestCall = Math.max(verdict.longestCall, nanos);
      if (nanos > deadline) {
        verdict.add(Violation.PAST_DEADLINE, "A call took " + nanos / 1_000_000 + " ms", call);
      }
    }
  }

  private void checkRecovery(History.Recovery recovery) {
    long nanos = running(recovery.client(), recovery.span());
    verdict.longestRecovery = Math.max(verdict.longestRecovery, nanos);
    if (nanos > Limits.RECOVERY.toNanos()) {
      verdict.add(
          Violation.SLOW_RECOVERY,
          "Client %d took %d ms after %s"
              .formatted(recovery.client(), nanos / 1_000_000, recovery.fault()));
    }
  }

  private void checkGrowth(int client, List<Usage> samples) {
    if (samples.size() >= Limits.SAMPLES_FOR_GROWTH) {
      Usage early = samples.subList(0, samples.size() / 2).stream().reduce(Usage::max).get();
      // The clients are at work, so one sample can hold what is only passing through.
      List<Usage> last =
          samples.subList(samples.size() - Limits.SAMPLES_AT_THE_END, samples.size());
      if (last.stream().allMatch(late -> late.exceeds(early, Limits.GROWTH))) {
        verdict.add(Violation.GROWTH, "Client " + client + " went from " + early + " to " + last);
      }
    }
  }

  private void checkClose(int client, Usage after) {
    Usage before = history.beforeOpen.get(client);
    if (after.exceeds(before, LEFT_AFTER_CLOSE)) {
      verdict.add(
          Violation.GROWTH,
          "Client " + client + " had " + before + " before its manager and " + after + " after");
    }
  }
}
