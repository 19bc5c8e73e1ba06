package dev.keystamp.cdc.internal;

import dev.keystamp.cdc.internal.db.Obstacle;
import dev.keystamp.cdc.internal.db.Server;
import dev.keystamp.cdc.internal.log.LogReader;
import dev.keystamp.cdc.internal.plan.Plan;
import dev.keystamp.cdc.internal.plan.Planner;
import dev.keystamp.spi.follow.Feed;
import dev.keystamp.spi.follow.Lead;
import dev.keystamp.spi.follow.Progress;
import dev.keystamp.spi.inspect.Finding;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One term as leader: a reading of the log for as long as the same columns are needed, and so on.
 */
final class Term {
  static final Duration PULSE = Duration.ofMillis(250);

  /** After a longer break, a clear is quicker than catching up. */
  private static final Duration LONGEST_BREAK = Duration.ofMinutes(10);

  private final Feed feed;
  private final Lead lead;
  private final Server server;
  private final Patience patience;

  Term(Feed feed, Lead lead, Server server, Patience patience) {
    this.feed = feed;
    this.lead = lead;
    this.server = server;
    this.patience = patience;
  }

  /** Ends only by throwing. */
  void run() throws SQLException, InterruptedException {
    List<Finding> unfit = server.check();
    if (!unfit.isEmpty()) {
      server.release();
      throw new Obstacle(unfit);
    }
    while (true) {
      Plan plan = plan();
      if (plan.caches().isEmpty()) {
        lead.publish(new Progress(plan.time(), "", Map.of(), Set.of(), plan.findings()));
        server.release();
        Thread.sleep(PULSE.toMillis());
      } else {
        read(plan);
      }
    }
  }

  private void read(Plan plan) throws SQLException, InterruptedException {
    Progress before = lead.progress();
    // Opening the log throws out whoever reads it, which a deposed leader must not do.
    lead.publish(before);
    boolean recent = plan.time() - before.time() < LONGEST_BREAK.toNanos() / 1000;
    Position from = recent ? Position.parse(before.position()) : Position.NOWHERE;
    try (LogReader log =
        new LogReader(server.open(from.place(), plan.columns()), server, plan.columns())) {
      new Reading(this, lead, server, log, plan, from).run(patience);
    } catch (LogReader.Failure e) {
      server.check();
      // The server answers, so it may be the log that cannot be read. Skipping it costs a clear.
      if (lead.progress().position().equals(before.position())) {
        forgetPosition();
      }
      throw e;
    }
  }

  /** Makes the next reading start from the end of the log, and so clear all caches. */
  void forgetPosition() {
    Progress last = lead.progress();
    lead.publish(new Progress(last.time(), "", last.caches(), last.patterns(), last.findings()));
  }

  /** The catalog is read after the clock, so a plan knows all DDL from before its time. */
  Plan plan() throws SQLException {
    Feed.Demand demand = feed.demand();
    return Planner.plan(
        demand, lead.progress().patterns(), server.prepare(Planner.tablesOf(demand)));
  }
}
