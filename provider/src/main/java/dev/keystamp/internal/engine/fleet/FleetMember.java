package dev.keystamp.internal.engine.fleet;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.Inquiries;
import dev.keystamp.spi.observe.CacheReport;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers for one manager, and ends the periods of its caches' recent activity. */
public final class FleetMember implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FleetMember.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration PERIOD = Duration.ofMinutes(1);
  private static final String VERSION =
      Objects.requireNonNullElse(FleetMember.class.getPackage().getImplementationVersion(), "?");

  /** What a member has to know of its manager. */
  public interface Manager {
    long id();

    String name();

    /** Whether anybody would wait for its answer. */
    boolean onRoster();

    List<CacheReport> reports();

    List<FleetAnswer.KeyMemory> memoriesOf(String cache, List<String> keys);

    void endPeriod();
  }

  private final Manager manager;
  private final Inquiries inquiries;
  private final PeriodicTask polls;
  private final PeriodicTask periods;

  /** Only the poll uses this, and one poll ends before the next begins. */
  private volatile Set<Long> answered = Set.of();

  public FleetMember(Manager manager, Inquiries inquiries, Scheduler scheduler) {
    this.manager = manager;
    this.inquiries = inquiries;
    this.polls = scheduler.every(POLL, Lane.CHORES, this::poll);
    this.periods = scheduler.every(PERIOD, Lane.CHORES, manager::endPeriod);
  }

  /** Later calls do nothing. */
  public void start() {
    polls.start();
    periods.start();
  }

  private void poll() {
    if (!manager.onRoster()) {
      return;
    }
    try {
      Set<Long> posted = new HashSet<>();
      for (byte[] bytes : inquiries.posted()) {
        FleetQuestion question = FleetQuestion.parse(bytes);
        if (posted.add(question.id()) && !answered.contains(question.id())) {
          inquiries.answer(question.id(), manager.id(), answerTo(question).bytes());
        }
      }
      answered = posted;
    } catch (RedisAccessException | IllegalArgumentException e) {
      // The asker reports this manager as silent, and the application's calls report an outage.
      LOG.debug("Could not answer the questions to the fleet", e);
    }
  }

  private FleetAnswer answerTo(FleetQuestion question) {
    return question.keys().isEmpty()
        ? new FleetAnswer(manager.name(), VERSION, manager.reports(), List.of())
        : new FleetAnswer(
            manager.name(),
            VERSION,
            List.of(),
            manager.memoriesOf(question.cache(), question.keys()));
  }

  @Override
  public void close() {
    polls.close();
    periods.close();
  }
}
