package dev.keystamp.internal.store.script;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.concurrent.ThreadScheduler;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.store.history.CacheHistory;
import dev.keystamp.internal.store.history.Histories;
import dev.keystamp.internal.store.history.HistoryPolicy;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Dialect;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.transport.ServerIdentity;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.shared.SharedTransport;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Properties;

/** One partition without a cache around it. Its transport connects only when it is used. */
final class BarePartition implements AutoCloseable {
  /** A server that does not tell its history. */
  static final ServerIdentity SERVER = new ServerIdentity(false, true, null, null, null, 0);

  private final ThreadScheduler scheduler = new ThreadScheduler(getClass().getClassLoader());
  final Transport transport;
  final Partition partition;

  BarePartition(String url, int schema, Duration timeout) {
    transport =
        new SharedTransport(
            Settings.load(URI.create(url), getClass().getClassLoader(), new Properties())
                .connection(),
            scheduler);
    partition =
        new ScriptedPartition(
            new Layout("p", "c", () -> Dialect.PLAIN),
            0,
            1,
            new ClientIdentity(1, schema, List.of(), timeout, 0),
            new CacheHistory(
                new Histories(transport, MonotonicClock.SYSTEM), HistoryPolicy.IGNORE, () -> {}),
            null);
  }

  @Override
  public void close() {
    transport.close();
    scheduler.close();
  }
}
