package dev.keystamp.internal.transport.topology;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Puts a question to several servers at once, over connections that it keeps for the purpose. */
final class Poller {
  /** How long the slower servers are waited for once enough have answered. */
  private static final Duration GRACE = Duration.ofMillis(100);

  /** Opens a connection within a time limit. */
  interface Dialer {
    Connection dial(Address address, long nanos);
  }

  /** An exchange with one server. */
  interface Question<T> {
    T ask(Connection connection) throws IOException;
  }

  /** What the servers said, and why others said nothing. */
  record Poll<T>(List<T> answers, List<RedisAccessException> failures) {

    /** All failures as one, which is an outage only if each of them is. */
    RedisAccessException failure() {
      RedisAccessException worst =
          failures.stream()
              .filter(failure -> !(failure instanceof RedisUnavailableException))
              .findFirst()
              .orElse(failures.get(0));
      String all = failures.stream().map(Throwable::getMessage).collect(Collectors.joining("; "));
      return Failures.copy(worst, all, false);
    }
  }

  private final Dialer dialer;
  private final Scheduler scheduler;
  private final Map<Address, Connection> idle = new ConcurrentHashMap<>();
  private final Set<Address> busy = ConcurrentHashMap.newKeySet();

  Poller(Dialer dialer, Scheduler scheduler) {
    this.dialer = dialer;
    this.scheduler = scheduler;
  }

  /**
   * Asks all the servers, and returns when all have finished or soon after enough have answered.
   */
  <T> Poll<T> ask(Collection<Address> servers, int enough, long nanos, Question<T> question) {
    List<T> answers = new CopyOnWriteArrayList<>();
    List<RedisAccessException> failures = new CopyOnWriteArrayList<>();
    Semaphore finished = new Semaphore(0);
    for (Address server : servers) {
      start(
          server,
          nanos,
          question,
          answer -> {
            answers.add(answer);
            finished.release();
          },
          failure -> {
            failures.add(failure);
            finished.release();
          });
    }
    int left = servers.size();
    for (; left > 0 && answers.size() < enough; left--) {
      finished.acquireUninterruptibly();
    }
    int stragglers = left;
    Deadline.after(GRACE).await((time, unit) -> finished.tryAcquire(stragglers, time, unit));
    return new Poll<>(List.copyOf(answers), List.copyOf(failures));
  }

  /** Asks one server in the background, unless it still owes the answer to an earlier question. */
  private <T> void start(
      Address server,
      long nanos,
      Question<T> question,
      Consumer<T> onAnswer,
      Consumer<RedisAccessException> onFailure) {
    if (!busy.add(server)) {
      onFailure.accept(Failures.unavailable("Redis at " + server + " does not answer"));
      return;
    }
    scheduler.execute(
        Lane.CONNECTIONS,
        () -> {
          T answer;
          try {
            answer = exchange(server, nanos, question);
          } catch (RedisAccessException e) {
            onFailure.accept(e);
            return;
          } catch (IOException | RuntimeException | Error e) {
            onFailure.accept(Failures.unreachable(server, e));
            return;
          }
          onAnswer.accept(answer);
        });
  }

  /** Closes the connections to all other servers. */
  void retain(Collection<Address> servers) {
    for (Address server : List.copyOf(idle.keySet())) {
      Connection unwanted = servers.contains(server) ? null : idle.remove(server);
      if (unwanted != null) {
        unwanted.close();
      }
    }
  }

  private <T> T exchange(Address server, long nanos, Question<T> question) throws IOException {
    Connection connection = idle.remove(server);
    try {
      if (connection != null && (connection.loginOutdated() || !connection.quiet())) {
        connection.close();
        connection = null;
      }
      if (connection == null) {
        connection = dialer.dial(server, nanos);
      }
      connection.finishWithin(nanos);
      T answer = question.ask(connection);
      idle.put(server, connection);
      connection = null;
      return answer;
    } finally {
      if (connection != null) {
        connection.close();
      }
      busy.remove(server);
    }
  }
}
