package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.CodecOptions;
import dev.keystamp.internal.codec.KeyCodec;
import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.concurrent.Deadline;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.concurrent.ThreadScheduler;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.engine.async.AsyncThreads;
import dev.keystamp.internal.engine.entry.Codecs;
import dev.keystamp.internal.engine.fleet.FleetInquiry;
import dev.keystamp.internal.engine.fleet.FleetMember;
import dev.keystamp.internal.engine.follow.DatabaseFollowing;
import dev.keystamp.internal.engine.member.Departures;
import dev.keystamp.internal.engine.near.NearLeases;
import dev.keystamp.internal.engine.outage.LedgerBudget;
import dev.keystamp.internal.engine.outage.Roster;
import dev.keystamp.internal.engine.scan.BackgroundSweeps;
import dev.keystamp.internal.store.FeedRecords;
import dev.keystamp.internal.store.Inquiries;
import dev.keystamp.internal.store.LeaseRecords;
import dev.keystamp.internal.store.RosterStore;
import dev.keystamp.internal.store.ServerCheck;
import dev.keystamp.internal.store.SweepPace;
import dev.keystamp.internal.store.history.Histories;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.shared.SharedTransport;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** What the caches of one manager share: settings, connections, threads and codecs. */
public final class ManagerRuntime implements AutoCloseable {
  private static final Duration PARTING = Duration.ofMillis(600);

  private final long id = new SecureRandom().nextLong() | 1;
  private final Settings settings;
  private final ClassLoader loader;
  private final Transport transport;
  private final ThreadScheduler scheduler;
  private final ServerCheck serverCheck;
  private final AsyncThreads asyncThreads;
  private final NearLeases nearLeases;
  private final BackgroundSweeps sweeps;
  private final DatabaseFollowing follows;
  private final Histories histories;
  private final Roster roster;
  private final FleetMember fleetMember;
  private final LedgerBudget ledgerBudget = new LedgerBudget();
  private final Departures departures = new Departures();
  private final OpenCaches engines = new OpenCaches();
  private final Map<CodecOptions, Codecs> codecs = new ConcurrentHashMap<>();

  /** Connects to nothing and starts no thread yet. */
  public ManagerRuntime(Settings settings, ClassLoader loader) {
    this.settings = settings;
    this.loader = loader;
    this.scheduler = new ThreadScheduler(loader);
    this.transport = new SharedTransport(settings.connection(), scheduler);
    this.serverCheck =
        new ServerCheck(
            transport,
            settings.prefix(),
            settings.connection().database(),
            settings.connection().waitReplicas() > 0,
            scheduler.clock());
    this.nearLeases =
        new NearLeases(new LeaseRecords(transport, settings.prefix()), this::name, scheduler);
    this.follows =
        new DatabaseFollowing(
            settings,
            loader,
            new FeedRecords(transport, settings.prefix()),
            scheduler,
            cache -> EngineTarget.open(this, cache));
    this.sweeps = new BackgroundSweeps(new SweepPace(transport, settings.prefix()), scheduler);
    this.fleetMember =
        new FleetMember(
            new AnsweringManager(this), new Inquiries(transport, settings.prefix()), scheduler);
    this.asyncThreads = new AsyncThreads(scheduler.executor(Lane.CALLS), settings.asyncMaxBytes());
    this.histories = new Histories(transport, scheduler.clock());
    this.roster =
        new Roster(
            id,
            new RosterStore(transport, settings.prefix()),
            transport,
            histories,
            scheduler,
            settings.connection().timeout());
    roster.whenAttending(fleetMember::start);
    roster.afterTrouble(() -> engines.all().forEach(CacheEngine::renewHolds));
  }

  /** Tells this manager from all others, in any JVM; never 0. */
  public long id() {
    return id;
  }

  /** What people call this JVM. Finding the host's name may block, so no caller's thread asks. */
  public String name() {
    String given = settings.jvmName();
    return given.isEmpty() ? ManagementFactory.getRuntimeMXBean().getName() : given;
  }

  public Settings settings() {
    return settings;
  }

  public Transport transport() {
    return transport;
  }

  public ServerCheck serverCheck() {
    return serverCheck;
  }

  public Scheduler scheduler() {
    return scheduler;
  }

  public OpenCaches engines() {
    return engines;
  }

  public DatabaseFollowing follows() {
    return follows;
  }

  /** The way to ask all managers on the roster. */
  public FleetInquiry fleet() {
    return new FleetInquiry(
        new RosterStore(transport, settings.prefix()),
        new Inquiries(transport, settings.prefix()),
        scheduler.clock());
  }

  public Roster roster() {
    return roster;
  }

  Histories histories() {
    return histories;
  }

  LedgerBudget ledgerBudget() {
    return ledgerBudget;
  }

  NearLeases nearLeases() {
    return nearLeases;
  }

  Departures departures() {
    return departures;
  }

  BackgroundSweeps sweeps() {
    return sweeps;
  }

  AsyncThreads asyncThreads() {
    return asyncThreads;
  }

  public Codecs codecs(CacheSettings cache) {
    return codecs.computeIfAbsent(
        new CodecOptions(loader, cache.allowedClasses(), cache.compressAbove()),
        options -> new Codecs(new KeyCodec(options), new ValueCodec(options)));
  }

  /** Comes before the caches are closed, which then do not talk to Redis one by one. */
  public void beginClosing() {
    follows.close();
    departures.collect();
  }

  /** Runs last words to Redis side by side. Whatever does not get through runs out by itself. */
  private void part(Runnable... farewells) {
    CountDownLatch done = new CountDownLatch(farewells.length);
    for (Runnable farewell : farewells) {
      scheduler.execute(
          Lane.CONNECTIONS,
          () -> {
            try {
              farewell.run();
            } finally {
              done.countDown();
            }
          });
    }
    Deadline.after(PARTING).await(done::await);
  }

  @Override
  public void close() {
    fleetMember.close();
    engines.close();
    part(
        roster::close,
        () -> nearLeases.releaseUnused(departures.send()),
        () -> sweeps.finish(PARTING.dividedBy(2)));
    transport.close();
    scheduler.close();
  }
}
