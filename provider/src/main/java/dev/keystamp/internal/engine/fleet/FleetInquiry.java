package dev.keystamp.internal.engine.fleet;

import static java.util.Comparator.comparing;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.Inquiries;
import dev.keystamp.internal.store.RosterStore;
import dev.keystamp.spi.observe.Fleet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** Asks all managers on the roster. Each method blocks, and throws if Redis fails. */
public final class FleetInquiry {
  private static final Duration LOOK_AGAIN = Duration.ofMillis(100);

  /**
   * What came back.
   *
   * @param answers by the id of the manager
   * @param silent the ids of those that gave none
   */
  public record FleetAnswers(Map<Long, FleetAnswer> answers, List<Long> silent) {}

  private final RosterStore roster;
  private final Inquiries inquiries;
  private final MonotonicClock clock;

  public FleetInquiry(RosterStore roster, Inquiries inquiries, MonotonicClock clock) {
    this.roster = roster;
    this.inquiries = inquiries;
    this.clock = clock;
  }

  /** Asks how their caches fare. */
  public Fleet survey(Duration patience) {
    FleetAnswers result = ask("", List.of(), patience);
    List<Fleet.Jvm> jvms = new ArrayList<>();
    result
        .answers()
        .forEach(
            (id, answer) ->
                jvms.add(
                    new Fleet.Jvm(
                        Long.toHexString(id), answer.jvm(), answer.version(), answer.caches())));
    return new Fleet(
        jvms.stream().sorted(comparing(Fleet.Jvm::name).thenComparing(Fleet.Jvm::id)).toList(),
        result.silent().stream().map(Long::toHexString).toList());
  }

  /** Asks what they remember of the keys that have these texts in Redis. */
  public FleetAnswers ask(String cache, List<String> keys, Duration patience) {
    List<Long> missing =
        new ArrayList<>(roster.members().stream().map(RosterStore.Member::id).toList());
    Map<Long, FleetAnswer> answers = new HashMap<>();
    if (missing.isEmpty()) {
      return new FleetAnswers(answers, missing);
    }
    long id = ThreadLocalRandom.current().nextLong();
    byte[] question = new FleetQuestion(id, cache, keys).bytes();
    Duration wait = patience.compareTo(Inquiries.LIFE) < 0 ? patience : Inquiries.LIFE;
    long deadline = clock.nanos() + wait.toNanos();
    inquiries.post(question);
    do {
      LockSupport.parkNanos(LOOK_AGAIN.toNanos());
      inquiries
          .answers(id, missing)
          .forEach((from, bytes) -> answers.put(from, FleetAnswer.parse(bytes)));
      missing.removeIf(answers::containsKey);
    } while (!missing.isEmpty()
        && clock.nanos() - deadline < 0
        && !Thread.currentThread().isInterrupted());
    inquiries.withdraw(question, id, List.copyOf(answers.keySet()));
    return new FleetAnswers(answers, missing);
  }
}
