package dev.keystamp.internal.engine;

import dev.keystamp.internal.codec.CodecOptions;
import dev.keystamp.internal.codec.KeyCodec;
import dev.keystamp.internal.codec.ValueCodec;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.concurrent.ThreadScheduler;
import dev.keystamp.internal.config.CacheSettings;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.engine.async.AsyncThreads;
import dev.keystamp.internal.engine.entry.Codecs;
import dev.keystamp.internal.store.ServerCheck;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.shared.SharedTransport;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the caches of one manager share: settings, connections, threads and codecs. */
public final class ManagerRuntime implements AutoCloseable {

  private final long id = new SecureRandom().nextLong() | 1;
  private final Settings settings;
  private final ClassLoader loader;
  private final Transport transport;
  private final ThreadScheduler scheduler;
  private final ServerCheck serverCheck;
  private final AsyncThreads asyncThreads;
  private final OpenCaches engines = new OpenCaches();
  private final Map<CodecOptions, Codecs> codecs = new ConcurrentHashMap<>();

  /** Connects to nothing and starts no thread yet. */
  public ManagerRuntime(Settings settings, ClassLoader loader) {
    this.settings = settings;
    this.loader = loader;
    this.scheduler = new ThreadScheduler(loader);
    this.transport = SharedTransport.open(settings.connection(), scheduler);
    this.serverCheck =
        new ServerCheck(
            transport,
            settings.prefix(),
            settings.connection().database(),
            settings.connection().waitReplicas() > 0,
            scheduler.clock());
    this.asyncThreads = new AsyncThreads(scheduler.executor(Lane.CALLS));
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

  AsyncThreads asyncThreads() {
    return asyncThreads;
  }

  public Codecs codecs(CacheSettings cache) {
    return codecs.computeIfAbsent(
        new CodecOptions(loader, cache.allowedClasses(), cache.compressAbove()),
        options -> new Codecs(new KeyCodec(options), new ValueCodec(options)));
  }

  @Override
  public void close() {
    engines.close();
    transport.close();
    scheduler.close();
  }
}
