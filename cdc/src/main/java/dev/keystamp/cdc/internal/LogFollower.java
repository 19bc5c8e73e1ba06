package dev.keystamp.cdc.internal;

import dev.keystamp.RedisUnavailableException;
import dev.keystamp.cdc.internal.db.Obstacle;
import dev.keystamp.cdc.internal.db.Server;
import dev.keystamp.cdc.internal.db.Tables;
import dev.keystamp.cdc.internal.plan.Planner;
import dev.keystamp.spi.follow.Feed;
import dev.keystamp.spi.follow.Follower;
import dev.keystamp.spi.follow.Lead;
import dev.keystamp.spi.inspect.Finding;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.cache.CacheException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs for leader, and reports why a term has failed. */
public final class LogFollower implements Follower {
  private static final Logger LOG = LoggerFactory.getLogger(LogFollower.class);
  private static final Duration CAMPAIGN_PAUSE = Duration.ofMillis(250);

  /** Longer than the other, so that a JVM that can reach the database gets its turn. */
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(1);

  @Override
  public void follow(Feed feed) {
    Patience patience = new Patience();
    try {
      while (!Thread.currentThread().isInterrupted()) {
        Thread.sleep((campaign(feed, patience) ? PAUSE_AFTER_FAILURE : CAMPAIGN_PAUSE).toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Tells whether it won. A term ends only by a failure. */
  private static boolean campaign(Feed feed, Patience patience) throws InterruptedException {
    try {
      Optional<Lead> won = feed.tryLead();
      if (won.isEmpty()) {
        return false;
      }
      try (Lead lead = won.get()) {
        serve(feed, lead, patience);
      }
    } catch (CacheException e) {
      LOG.debug("Redis failed, or another JVM leads", e);
    }
    return true;
  }

  private static void serve(Feed feed, Lead lead, Patience patience) throws InterruptedException {
    try (Server server = Server.connect(feed)) {
      new Term(feed, lead, server, patience).run();
    } catch (RedisUnavailableException e) {
      throw e;
    } catch (SQLException | RuntimeException | LinkageError e) {
      LOG.debug("The follower failed", e);
      if (lead.held() && !Thread.currentThread().isInterrupted()) {
        lead.publish(lead.progress().with(Obstacle.findingsOf(e)));
      }
    }
  }

  @Override
  public List<Finding> diagnose(Feed feed) {
    Feed.Demand demand = feed.demand();
    try (Server server = Server.connect(feed)) {
      List<Finding> findings = new ArrayList<>(server.check());
      Tables tables = server.describe(Planner.tablesOf(demand));
      findings.addAll(Planner.plan(demand, Set.of(), tables).findings());
      return findings.isEmpty()
          ? List.of(Finding.ok(Obstacle.CHECK, "The database can be followed"))
          : findings;
    } catch (SQLException | Obstacle e) {
      return Obstacle.findingsOf(e);
    }
  }
}
