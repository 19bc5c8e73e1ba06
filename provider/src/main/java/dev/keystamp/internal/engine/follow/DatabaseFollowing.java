package dev.keystamp.internal.engine.follow;

import static java.util.Objects.requireNonNullElse;

import dev.keystamp.Index;
import dev.keystamp.internal.codec.KeyCodec;
import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.FollowSettings;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.engine.entry.CacheDefinition;
import dev.keystamp.internal.engine.entry.CacheDefinition.Purpose;
import dev.keystamp.internal.engine.gateway.Gate;
import dev.keystamp.internal.store.FeedRecords;
import dev.keystamp.spi.NewEntry;
import dev.keystamp.spi.follow.Dependency;
import dev.keystamp.spi.follow.Feed;
import dev.keystamp.spi.follow.FeedStatus;
import dev.keystamp.spi.follow.FollowedCache;
import dev.keystamp.spi.follow.Follower;
import dev.keystamp.spi.follow.Following;
import dev.keystamp.spi.follow.Progress;
import dev.keystamp.spi.inspect.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** Gives a manager's caches their gates, and runs the follower if this JVM has one. */
public final class DatabaseFollowing implements Following, AutoCloseable {
  private static final String CHECK = "follow";
  private static final Duration PARTING = Duration.ofSeconds(3);

  private final Settings settings;
  private final ClassLoader loader;
  private final FeedRecords records;
  private final FeedWatch watch;
  private final Feed feed;
  private final Map<String, List<Dependency>> described = new ConcurrentHashMap<>();
  private final Map<String, Predicate<String>> ofTables = new ConcurrentHashMap<>();
  private @Nullable Thread following;
  private boolean closed;

  /** Does nothing until a followed cache is opened. */
  public DatabaseFollowing(
      Settings settings,
      ClassLoader loader,
      FeedRecords records,
      Scheduler scheduler,
      Function<FollowedCache, InvalidationTarget> opener) {
    FindingsLog findingsLog = new FindingsLog();
    this.settings = settings;
    this.loader = loader;
    this.records = records;
    this.watch = new FeedWatch(records, scheduler, findingsLog);
    this.feed =
        new RedisFeed(
            settings,
            records,
            watch::wish,
            token ->
                records.lead(token, Leadership.LEASE)
                    ? Optional.of(new Leadership(records, token, scheduler, opener, findingsLog))
                    : Optional.empty());
  }

  /** The gate of a cache that is being opened, for the caller to close. */
  public Gate gateOf(CacheDefinition<?, ?> cache, KeyCodec keys) {
    FollowSettings own = cache.settings().follow();
    List<Dependency> model = described.getOrDefault(cache.name(), List.of());
    Predicate<String> isTable = ofTables.get(cache.name());
    boolean tables = isTable != null;
    List<Dependency> dependencies = new ArrayList<>(model);
    dependencies.addAll(own.off() ? List.of() : namedBy(own, cache));
    if (own.off() || (dependencies.isEmpty() && !tables)) {
      return Gate.OPEN;
    }
    Function<List<Dependency>, FollowedCache> followed =
        some ->
            new FollowedCache(
                cache.name(),
                cache.purpose() == Purpose.TRANSACTIONS_ON_ONE_CLOCK,
                tables || !model.isEmpty(),
                requireNonNullElse(cache.settings().secondInvalidation(), Duration.ZERO),
                some);
    Gate gate =
        isTable != null
            ? new TableGate(watch, isTable, one -> followed.apply(List.of(one)), keys, own.maxLag())
            : new RowGate(watch, followed.apply(dependencies), cache.keyType(), own.maxLag());
    start();
    return gate;
  }

  private static List<Dependency> namedBy(FollowSettings own, CacheDefinition<?, ?> cache) {
    List<Dependency> dependencies = new ArrayList<>();
    if (!own.table().isEmpty()) {
      dependencies.add(Dependency.keyedBy(own.table(), own.keyColumns()));
    }
    own.clearedBy().forEach(table -> dependencies.add(Dependency.clearedBy(table)));
    for (FollowSettings.IndexColumns each : own.indexColumns()) {
      dependencies.add(
          new Dependency(
              each.table(),
              Dependency.Effect.GROUP,
              indexNamed(each.index(), cache),
              each.columns()));
    }
    return dependencies;
  }

  private static String indexNamed(String name, CacheDefinition<?, ?> cache) {
    List<String> known = cache.indexes().stream().map(Index::name).toList();
    if (known.contains(name)) {
      return name;
    } else if (name.equals("tag")) {
      return NewEntry.Group.tag(name).index().name();
    }
    throw new CacheException(
        "index-columns of cache '%s' names the index '%s', but the cache has only %s, and 'tag' for tags"
            .formatted(cache.name(), name, known));
  }

  @Override
  public boolean enabled() {
    return settings.follow().enabled();
  }

  @Override
  public void describe(String cache, List<Dependency> dependencies) {
    if (enabled()) {
      described.put(cache, List.copyOf(dependencies));
    }
  }

  @Override
  public void describeAsTables(String cache, Predicate<String> isTable) {
    if (enabled()) {
      ofTables.put(cache, isTable);
    }
  }

  @Override
  public Optional<FeedStatus> status() {
    return watch.status();
  }

  @Override
  public List<Finding> diagnose() {
    FeedRecords.FeedState state = records.state();
    Progress progress = FeedTexts.progress(state);
    Set<Finding> findings = new LinkedHashSet<>();
    follower().ifPresent(follower -> findings.addAll(follower.diagnose(feed)));
    Set<FollowedCache> wanted = feed.demand().caches();
    if (!wanted.isEmpty() || !settings.follow().url().isEmpty()) {
      findings.addAll(progress.findings());
      findings.add(
          lagOf(progress, Duration.ofMillis((state.now() - progress.time()) / 1000), wanted));
    }
    return List.copyOf(findings);
  }

  private Finding lagOf(Progress progress, Duration lag, Set<FollowedCache> wanted) {
    List<String> missing =
        wanted.stream()
            .filter(
                each ->
                    !progress.caches().containsKey(each)
                        || lag.compareTo(settings.cache(each.name(), Map.of()).follow().maxLag())
                            > 0)
            .map(FollowedCache::name)
            .distinct()
            .sorted()
            .toList();
    String state =
        progress.time() == 0
            ? "No follower has started"
            : "The feed's lag is " + lag.toMillis() + " ms";
    String advice = "Run keystamp-cdc with keystamp.follow.url, and mend what it reports.";
    if (!missing.isEmpty()) {
      return Finding.fail(CHECK, state + ", and the caches " + missing + " miss.", advice);
    }
    return progress.time() == 0
        ? Finding.warn(CHECK, state + ".", advice)
        : Finding.ok(CHECK, state);
  }

  @Override
  public void lead() {
    if (!start()) {
      throw new CacheException(
          "Following a database needs keystamp.follow.url, and keystamp-cdc on the class path");
    }
  }

  private Optional<Follower> follower() {
    return settings.follow().url().isEmpty() || !enabled()
        ? Optional.empty()
        : ServiceLoader.load(Follower.class, loader).findFirst();
  }

  /** Tells whether this JVM runs for leader. */
  private synchronized boolean start() {
    if (following == null && !closed) {
      follower()
          .ifPresent(
              follower -> {
                Thread thread = new Thread(() -> follower.follow(feed), "keystamp-follower");
                thread.setDaemon(true);
                thread.setContextClassLoader(loader);
                thread.start();
                following = thread;
              });
    }
    return following != null;
  }

  /** Gives a leader the time to resign. */
  @Override
  public synchronized void close() {
    closed = true;
    watch.close();
    Thread thread = following;
    if (thread != null) {
      thread.interrupt();
      Deadline.after(PARTING).await(Deadline.endOf(thread));
    }
  }
}
