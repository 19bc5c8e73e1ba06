package dev.keystamp.internal.engine.follow;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.CoalescedTask;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.FeedRecords;
import dev.keystamp.spi.follow.FeedStatus;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.follow.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one manager's wish in Redis, and its caches' bounds in step with the leader's proofs. */
final class FeedWatch {
  private static final Logger LOG = LoggerFactory.getLogger(FeedWatch.class);
  private static final Duration PAUSE = Duration.ofMillis(250);

  /** An application that is down for less than this finds its caches warm. */
  private static final Duration WISH_LIFE = Duration.ofMinutes(10);

  private final FeedRecords records;
  private final MonotonicClock clock;
  private final PeriodicTask polls;
  private final CoalescedTask pollAtOnce;
  private final FindingsLog findingsLog;
  private final Object polling = new Object();

  // Guarded by this.
  private final Set<LagBound> bounds = new LinkedHashSet<>();
  private final Set<KeyPattern> learned = new HashSet<>();
  private @Nullable String wish;
  private long provenAt;

  // Guarded by polling.
  private String sentWish = "";
  private String wishName = "";
  private String coverName = "";
  private Progress cover = Progress.NONE;

  private volatile Progress progress = Progress.NONE;

  FeedWatch(FeedRecords records, Scheduler scheduler, FindingsLog findingsLog) {
    this.records = records;
    this.clock = scheduler.clock();
    this.findingsLog = findingsLog;
    this.polls = scheduler.every(PAUSE, Lane.RENEWALS, this::poll);
    this.pollAtOnce = new CoalescedTask(scheduler, Duration.ZERO, Lane.RENEWALS, this::poll);
  }

  synchronized LagBound add(FollowedCache cache, Duration maxLag, Set<KeyPattern> needed) {
    LagBound bound = new LagBound(cache, maxLag, needed, clock.nanos());
    if (bounds.isEmpty() && progress.time() == 0) {
      provenAt = bound.openedAt;
    }
    bound.prove(progress, provenAt);
    bounds.add(bound);
    changeWish();
    polls.start();
    return bound;
  }

  synchronized void remove(LagBound bound) {
    bounds.remove(bound);
    wish = null;
  }

  /** Adds a pattern to the wish for good. */
  synchronized void learn(KeyPattern pattern) {
    if (learned.add(pattern)) {
      changeWish();
    }
  }

  /** Whether the leader invalidates keys of this pattern. */
  boolean covers(KeyPattern pattern) {
    return progress.patterns().contains(pattern);
  }

  synchronized Optional<FeedStatus> status() {
    long now = clock.nanos();
    return bounds.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new FeedStatus(
                Duration.ofNanos(now - provenAt),
                namesOf(bounds.stream().filter(bound -> !bound.holds(now)).toList()),
                bounds.stream().anyMatch(bound -> bound.isOverdue(now)),
                progress.findings()));
  }

  /** This manager's own wish. */
  synchronized String wish() {
    if (wish == null) {
      Set<KeyPattern> patterns = new HashSet<>(learned);
      bounds.forEach(bound -> patterns.addAll(bound.needed));
      wish =
          bounds.isEmpty()
              ? ""
              : FeedTexts.wish(bounds.stream().map(each -> each.cache).toList(), patterns);
    }
    return wish;
  }

  void close() {
    polls.close();
  }

  private void changeWish() {
    wish = null;
    pollAtOnce.request();
  }

  private void poll() {
    synchronized (polling) {
      String text = wish();
      if (text.isEmpty()) {
        return;
      }
      try {
        boolean known = text.equals(sentWish);
        sentWish = text;
        wishName = known ? wishName : FeedTexts.nameOf(text);
        if (!ask(known ? "" : text)) {
          ask(text);
        }
      } catch (RedisAccessException e) {
        LOG.debug("Could not read how far the database has been followed", e);
      }
      announce();
    }
  }

  private boolean ask(String text) {
    long askedAt = clock.nanos();
    FeedRecords.FeedState state = records.watch(wishName, text, coverName, WISH_LIFE);
    if (state == null) {
      return false;
    }
    if (!state.cover().isEmpty()) {
      coverName = FeedTexts.nameOf(state.cover());
      cover = FeedTexts.parse(state.cover());
    }
    if (!state.proof().isEmpty() && FeedTexts.coverNameIn(state.proof()).equals(coverName)) {
      take(FeedTexts.progress(state.proof(), cover), state.now(), askedAt);
      findingsLog.tell(cover.findings());
    }
    return true;
  }

  /**
   * The script ran after {@code askedAt}, so counting back from there makes the proof no younger
   * than it is. A proof is dated once, so a clock of Redis's that is set back cannot renew it.
   */
  private synchronized void take(Progress latest, long redisNow, long askedAt) {
    if (latest.time() > redisNow) {
      return;
    }
    if (latest.time() != progress.time() && latest.time() != 0) {
      provenAt = askedAt - TimeUnit.MICROSECONDS.toNanos(redisNow - latest.time());
    }
    progress = latest;
    bounds.forEach(bound -> bound.prove(latest, provenAt));
  }

  /** Says once that caches miss, but not of one that has only just been opened. */
  private synchronized void announce() {
    long now = clock.nanos();
    List<LagBound> stopped = new ArrayList<>();
    List<LagBound> resumed = new ArrayList<>();
    for (LagBound bound : bounds) {
      boolean misses = bound.isOverdue(now);
      if (misses != bound.warned) {
        bound.warned = misses;
        (misses ? stopped : resumed).add(bound);
      }
    }
    if (!stopped.isEmpty()) {
      LOG.warn(
          "The caches {} miss until the database's changes are known to reach them within max-lag. {}",
          namesOf(stopped),
          progress.time() == 0
              ? "No follower has started yet. It needs keystamp-cdc and keystamp.follow.url, here or in a process of its own."
              : "The last proof is " + TimeUnit.NANOSECONDS.toMillis(now - provenAt) + " ms old.");
    }
    if (!resumed.isEmpty()) {
      LOG.info("The caches {} follow the database, and are served", namesOf(resumed));
    }
  }

  private static List<String> namesOf(List<LagBound> some) {
    return some.stream().map(bound -> bound.cache.name()).distinct().sorted().toList();
  }
}
