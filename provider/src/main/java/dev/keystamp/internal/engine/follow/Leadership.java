package dev.keystamp.internal.engine.follow;

import dev.keystamp.Index;
import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.PeriodicTask;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.store.FeedRecords;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.IndexName;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.follow.Lead;
import dev.keystamp.spi.follow.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.cache.CacheException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One term as leader. */
final class Leadership implements Lead {
  private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

  /** Short enough that a successor's first proof comes within the default {@code max-lag}. */
  static final Duration LEASE = Duration.ofMillis(1250);

  private static final Duration PROOF_LIFE = Duration.ofDays(1);

  private final FeedRecords records;
  private final String token;
  private final Function<FollowedCache, InvalidationTarget> opener;
  private final FindingsLog findingsLog;
  private final PeriodicTask renewals;
  private final Map<FollowedCache, InvalidationTarget> targets = new HashMap<>();
  private Progress progress;
  private String proof;
  private String coverName = "";
  private volatile boolean held = true;

  /** The token must have the lease. */
  Leadership(
      FeedRecords records,
      String token,
      Scheduler scheduler,
      Function<FollowedCache, InvalidationTarget> opener,
      FindingsLog findingsLog) {
    this.records = records;
    this.token = token;
    this.opener = opener;
    this.findingsLog = findingsLog;
    FeedRecords.FeedState state = records.state();
    this.proof = state.proof();
    this.progress = FeedTexts.progress(state);
    this.renewals = scheduler.every(LEASE.dividedBy(5), Lane.RENEWALS, this::renew);
    renewals.start();
  }

  private synchronized void renew() {
    try {
      held = held && records.lead(token, LEASE);
    } catch (RedisAccessException e) {
      LOG.debug("Could not renew the follower's lease", e);
    }
  }

  @Override
  public Progress progress() {
    return progress;
  }

  @Override
  public boolean held() {
    return held;
  }

  @Override
  public void publish(Progress next) {
    findingsLog.tell(next.findings());
    boolean same =
        !coverName.isEmpty()
            && next.caches().equals(progress.caches())
            && next.patterns().equals(progress.patterns())
            && next.findings().equals(progress.findings());
    String cover = same ? "" : FeedTexts.cover(next);
    String name = same ? coverName : FeedTexts.nameOf(cover);
    String nextProof = FeedTexts.proof(name, next);
    if (!records.publish(token, proof, nextProof, cover, PROOF_LIFE)) {
      held = false;
      throw new CacheException("Another JVM leads, or Redis has lost the follower's position");
    }
    progress = next;
    proof = nextProof;
    coverName = name;
  }

  @Override
  public void invalidate(FollowedCache cache, KeyPattern pattern, Collection<List<String>> keys) {
    if (pattern.index().isEmpty()) {
      target(cache).invalidate(fill(pattern.template(), keys, UnaryOperator.identity()));
      return;
    }
    Index<Object, Object> index = indexOf(pattern);
    UnaryOperator<String> fold = text -> (String) index.normalize(text);
    fill(pattern.template().substring(2), keys, fold)
        .forEach(key -> target(cache).invalidate(index, key));
  }

  private static Index<Object, Object> indexOf(KeyPattern pattern) {
    IndexName kind = IndexName.of(Bytes.of(pattern.template().substring(0, 2) + ":"));
    Index<Object, Object> index =
        kind.unique()
            ? Index.<Object, Object>unique(pattern.index(), value -> null)
            : Index.<Object, Object>nonUnique(pattern.index(), value -> null);
    return kind.ignoresCase() ? index.ignoringCase() : index;
  }

  private static List<Object> fill(
      String template, Collection<List<String>> keys, UnaryOperator<String> fold) {
    KeyTemplate parsed = new KeyTemplate(template);
    List<Object> filled = new ArrayList<>(keys.size());
    for (List<String> values : keys) {
      Object key = parsed.fill(values, fold);
      if (key != null) {
        filled.add(key);
      }
    }
    return filled;
  }

  @Override
  public void invalidate(FollowedCache cache, String key) {
    target(cache).invalidate(List.of(key));
  }

  @Override
  public void clear(FollowedCache cache) {
    target(cache).clear();
  }

  private InvalidationTarget target(FollowedCache cache) {
    return targets.computeIfAbsent(
        new FollowedCache(cache.name(), cache.oneClock(), false, cache.againAfter(), List.of()),
        opener);
  }

  @Override
  public void close() {
    renewals.close();
    synchronized (this) {
      held = false; // A renewal that came after the resignation would take the lease again.
    }
    try {
      records.resign(token);
    } catch (RedisAccessException e) {
      LOG.debug("The follower's lease is left to run out", e);
    }
    targets.values().forEach(InvalidationTarget::close);
  }
}
