package dev.keystamp.cdc.internal.plan;

import dev.keystamp.cdc.internal.db.Change;
import dev.keystamp.cdc.internal.db.Relation;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.follow.Lead;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** What a batch of changes does to the caches, with each key once. */
public final class Invalidations {
  /** Each index key costs a round trip, so beyond this many a clear keeps the feed in time. */
  private static final int MOST_GROUPS = 1000;

  private final List<OfCache> caches = new ArrayList<>();

  public Invalidations(Plan plan, List<Change> changes) {
    Map<Relation, List<Change>> byRelation =
        changes.stream().collect(Collectors.groupingBy(Change::relation));
    for (CachePlan each : plan.caches()) {
      OfCache effects = new OfCache(each.cache());
      for (Rule rule : each.rules()) {
        for (Change change : byRelation.getOrDefault(rule.relation(), List.of())) {
          rule.action().note(change, effects);
        }
      }
      caches.add(effects);
    }
  }

  /** Throws unless all of it got through. */
  public void send(Lead lead) {
    caches.forEach(each -> each.send(lead));
  }

  private static final class OfCache implements Rule.Effects {
    private final FollowedCache cache;
    private final Map<KeyPattern, Set<List<String>>> keys = new HashMap<>();
    private final Set<String> strings = new HashSet<>();
    private int groups;
    private boolean cleared;

    OfCache(FollowedCache cache) {
      this.cache = cache;
    }

    @Override
    public void invalidate(KeyPattern pattern, List<String> values) {
      boolean added = keys.computeIfAbsent(pattern, unused -> new HashSet<>()).add(values);
      if (added && !pattern.index().isEmpty()) {
        groups++;
      }
    }

    @Override
    public void invalidate(String key) {
      strings.add(key);
    }

    @Override
    public void clear() {
      cleared = true;
    }

    void send(Lead lead) {
      if (cleared || groups > MOST_GROUPS) {
        lead.clear(cache);
      } else {
        keys.forEach((pattern, values) -> lead.invalidate(cache, pattern, values));
      }
      strings.forEach(key -> lead.invalidate(cache, key));
    }
  }
}
