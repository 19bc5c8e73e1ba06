package dev.keystamp.cdc.internal;

import dev.keystamp.cdc.internal.db.Change;
import dev.keystamp.cdc.internal.db.Entry;
import dev.keystamp.cdc.internal.db.Obstacle;
import dev.keystamp.cdc.internal.db.Server;
import dev.keystamp.cdc.internal.log.LogReader;
import dev.keystamp.cdc.internal.plan.CachePlan;
import dev.keystamp.cdc.internal.plan.Invalidations;
import dev.keystamp.cdc.internal.plan.Plan;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.Lead;
import dev.keystamp.spi.follow.Progress;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import javax.cache.CacheException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns one reader's entries into invalidations and proofs. See the package's description. */
final class Reading {
  private static final Logger LOG = LoggerFactory.getLogger(Reading.class);
  private static final int MOST_IN_FLIGHT = 240;

  /**
   * A heartbeat on its way through the log.
   *
   * @param settled the caches for which a clear at its arrival makes up for all that was missed
   */
  private record Sent(Position position, Plan plan, Set<FollowedCache> settled) {}

  private final Term term;
  private final Lead lead;
  private final Server server;
  private final LogReader log;
  private final Position from;
  private final Map<String, Sent> inFlight = new HashMap<>();
  private Plan active;
  private boolean continuous;
  private boolean proven;

  Reading(Term term, Lead lead, Server server, LogReader log, Plan plan, Position from) {
    this.term = term;
    this.lead = lead;
    this.server = server;
    this.log = log;
    this.active = plan;
    this.from = from;
  }

  /** Returns when the plan needs another reader. */
  void run(Patience patience) throws SQLException, InterruptedException {
    long heardAt = System.nanoTime();
    long due = heardAt;
    while (true) {
      if (System.nanoTime() - due >= 0) {
        due = System.nanoTime() + Term.PULSE.toNanos();
        if (!beat()) {
          return;
        }
      }
      List<Entry> entries = log.poll(due - System.nanoTime());
      if (!proven && entries.stream().anyMatch(Reading::isDefinition)) {
        // The connector began with the tables as they are now, so this may be applied to them
        // twice.
        term.forgetPosition();
        return;
      } else if (!entries.isEmpty()) {
        take(entries);
        patience.reset();
        heardAt = System.nanoTime();
      } else if (patience.endsAfter(System.nanoTime() - heardAt)) {
        throw new Obstacle(
            "The database's log does not deliver the follower's heartbeats.",
            server.silenceAdvice());
      }
    }
  }

  private boolean beat() throws SQLException {
    requireLead();
    if (inFlight.size() >= MOST_IN_FLIGHT) {
      return true;
    }
    Plan plan = term.plan();
    // One proof comes first, so that a run of new wishes cannot hold up all proofs.
    if (plan.caches().isEmpty() || (proven && !log.reads(plan.columns()))) {
      return false;
    }
    Set<FollowedCache> settled = new HashSet<>();
    for (CachePlan each : plan.caches()) {
      if (log.reads(each.columns()) && server.settled(each.tables())) {
        settled.add(each.cache());
      }
    }
    String name = UUID.randomUUID().toString();
    inFlight.put(name, new Sent(new Position(name, server.beat(name)), plan, settled));
    return true;
  }

  private void take(List<Entry> entries) throws SQLException, InterruptedException {
    List<Change> changes = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry instanceof Change change) {
        changes.add(change);
        if (isDefinition(change)) {
          server.forgetDefinitions();
          inFlight.clear(); // Their plans may not know of it.
        }
      } else if (entry instanceof Entry.Heartbeat heartbeat) {
        continuous |= heartbeat.name().equals(from.heartbeat());
        Sent sent = inFlight.remove(heartbeat.name());
        if (sent != null) {
          apply(changes);
          changes.clear();
          prove(sent);
          log.passed(heartbeat);
        }
      }
    }
    apply(changes);
  }

  private static boolean isDefinition(Entry entry) {
    return entry instanceof Change change && change.kind() == Change.Kind.DEFINITION;
  }

  private void apply(List<Change> changes) throws SQLException, InterruptedException {
    if (!changes.isEmpty()) {
      Invalidations invalidations = new Invalidations(active, changes);
      awaitVisible(changes);
      invalidations.send(lead);
    }
  }

  private void awaitVisible(List<Change> changes) throws SQLException, InterruptedException {
    Server.Visibility visibility = server.visibilityOf(changes);
    for (long pause = 1; !visibility.reached(); pause = Math.min(2 * pause, 50)) {
      requireLead();
      Thread.sleep(pause);
    }
  }

  private void prove(Sent sent) throws SQLException, InterruptedException {
    Progress before = continuous ? lead.progress() : Progress.NONE;
    Map<FollowedCache, String> named = new HashMap<>();
    List<FollowedCache> cold = new ArrayList<>();
    for (CachePlan each : sent.plan().caches()) {
      boolean followed =
          each.mark().equals(before.caches().get(each.cache())) && active.follows(each);
      if (followed || sent.settled().contains(each.cache())) {
        named.put(each.cache(), each.mark());
        if (!followed || !before.patterns().containsAll(each.patterns())) {
          cold.add(each.cache());
        }
      }
    }
    if (!cold.isEmpty()) {
      awaitVisible(List.of());
      cold.forEach(lead::clear);
    }
    if (!proven) {
      LOG.info(
          "This JVM follows the database, {}",
          continuous ? "from where the feed had stopped" : "from now on, with empty caches");
    }
    active = sent.plan();
    lead.publish(
        new Progress(
            active.time(), sent.position().text(), named, active.patterns(), active.findings()));
    continuous = true;
    proven = true;
  }

  private void requireLead() {
    if (!lead.held()) {
      throw new CacheException("Another JVM leads");
    }
  }
}
