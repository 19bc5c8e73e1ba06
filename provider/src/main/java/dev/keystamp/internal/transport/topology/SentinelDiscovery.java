package dev.keystamp.internal.transport.topology;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.Connector;
import dev.keystamp.internal.transport.connection.Failures;
import dev.keystamp.internal.transport.connection.Replies;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows the master that the sentinels name, and keeps calls away from one that may be demoted.
 *
 * <p>The old master is the last to hear of a failover, so its own word is not enough. It is trusted
 * while at least half of the sentinels answer and none knows a newer one, or else while all its
 * replicas still follow it, which shows that none has been promoted.
 */
final class SentinelDiscovery implements Discovery {
  private static final long INTERVAL_MILLIS = 200;

  /** Long enough for every other JVM to leave the old master before this one writes to the new. */
  private static final long HANDOVER_MILLIS = 2 * INTERVAL_MILLIS;

  private static final Pattern FOLLOWING_REPLICA =
      Pattern.compile("^slave\\d+:.*state=online.*lag=[012]\\b", Pattern.MULTILINE);

  private record Opinion(long epoch, Address master, long replicas) {}

  private final List<Address> sentinels;
  private final String name;
  private final Poller sentinelPoller;
  private final Poller replicaPoller;
  private final SlotTable table;
  private @Nullable Opinion believed;

  SentinelDiscovery(
      List<Address> sentinels,
      String name,
      Connector connector,
      SlotTable table,
      Scheduler scheduler) {
    this.sentinels = sentinels;
    this.name = name;
    this.table = table;
    sentinelPoller = new Poller(connector::toSentinel, scheduler);
    replicaPoller = new Poller(connector::toServer, scheduler);
  }

  @Override
  public void survey(long nanos) {
    int half = (sentinels.size() + 1) / 2;
    Poller.Poll<Opinion> poll = sentinelPoller.ask(sentinels, half, nanos, this::consult);
    Opinion before = believed;
    Opinion newest =
        poll.answers().stream().max(Comparator.comparingLong(Opinion::epoch)).orElse(before);
    if (newest == null) {
      throw poll.failure();
    }
    // Epochs start again only when the sentinels have been set up anew, and then they all say so.
    if (before != null
        && newest.epoch() < before.epoch()
        && poll.answers().size() < sentinels.size()) {
      newest = before;
    }
    believed = newest;
    if (before != null && !before.master().equals(newest.master())) {
      table.assignAll(null);
      sitOutHandover();
    }
    if (poll.answers().size() < half && !keepsItsReplicas(newest, nanos)) {
      RedisAccessException cause = poll.failure();
      throw Failures.copy(
          cause,
          "Too few sentinels confirm the master at " + newest.master() + ": " + cause.getMessage(),
          false);
    }
    table.assignAll(newest.master());
  }

  @Override
  public long intervalMillis() {
    return INTERVAL_MILLIS;
  }

  /** The epoch is read first, so the address is at least as new. */
  private Opinion consult(Connection sentinel) throws IOException {
    Object state = sentinel.ask("SENTINEL", "MASTER", name);
    List<?> master = Replies.list(sentinel.ask("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name), 2);
    return new Opinion(
        Replies.parse(Replies.field(state, "config-epoch")),
        Replies.address(
            Replies.text(master.get(0)), Replies.number(master.get(1)), sentinel.address()),
        Replies.parse(Replies.field(state, "num-slaves")));
  }

  private boolean keepsItsReplicas(Opinion opinion, long nanos) {
    List<Address> master = List.of(opinion.master());
    replicaPoller.retain(master);
    Poller.Question<Long> count =
        server ->
            FOLLOWING_REPLICA
                .matcher(Replies.text(server.ask("INFO", "replication")))
                .results()
                .count();
    return replicaPoller.ask(master, 1, nanos, count).answers().stream()
        .anyMatch(following -> following >= opinion.replicas());
  }

  /** Only the closing of the scheduler interrupts this thread. */
  private static void sitOutHandover() {
    try {
      Thread.sleep(HANDOVER_MILLIS);
    } catch (InterruptedException e) {
      throw Failures.closed();
    }
  }
}
