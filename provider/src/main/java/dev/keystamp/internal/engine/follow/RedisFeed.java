package dev.keystamp.internal.engine.follow;

import dev.keystamp.internal.config.FollowedDatabase;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.store.FeedRecords;
import dev.keystamp.spi.follow.Feed;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.KeyPattern;
import dev.keystamp.spi.follow.Lead;
import dev.keystamp.spi.follow.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;

/** The follower's view of Redis. */
final class RedisFeed implements Feed {
  private final Settings settings;
  private final FeedRecords records;
  private final Supplier<String> ownWish;
  private final Function<String, Optional<Lead>> campaign;

  /** A wish is named by its content, so it is read once. */
  private Map<String, Progress> wishes = Map.of();

  /** The campaign takes the token under which to lead. */
  RedisFeed(
      Settings settings,
      FeedRecords records,
      Supplier<String> ownWish,
      Function<String, Optional<Lead>> campaign) {
    this.settings = settings;
    this.records = records;
    this.ownWish = ownWish;
    this.campaign = campaign;
  }

  @Override
  public Feed.Database database() {
    FollowedDatabase database = settings.follow();
    return new Feed.Database(database.url(), database.user(), database.password());
  }

  @Override
  public String prefix() {
    return settings.prefix();
  }

  @Override
  public synchronized Feed.Demand demand() {
    FeedRecords.Wishes listed = records.wishes();
    List<String> names = new ArrayList<>(listed.names());
    // This manager's own may not have reached Redis yet.
    String own = ownWish.get();
    String ownName = FeedTexts.nameOf(own);
    names.add(ownName);
    Map<String, Progress> read = new HashMap<>();
    Set<FollowedCache> caches = new HashSet<>();
    Set<KeyPattern> patterns = new HashSet<>();
    for (String name : names) {
      Progress wish = wishes.get(name);
      if (wish == null) {
        wish = FeedTexts.parse(name.equals(ownName) ? own : records.wish(name));
      }
      if (!wish.caches().isEmpty()) {
        read.put(name, wish);
      }
      caches.addAll(wish.caches().keySet());
      patterns.addAll(wish.patterns());
    }
    wishes = read;
    return new Feed.Demand(listed.now(), caches, patterns);
  }

  @Override
  public Optional<Lead> tryLead() {
    return campaign.apply(UUID.randomUUID().toString());
  }
}
