package dev.keystamp.internal.store.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.config.Settings;
import dev.keystamp.internal.store.history.CacheHistory;
import dev.keystamp.internal.store.history.Histories;
import dev.keystamp.internal.store.history.HistoryPolicy;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.ClientIdentity;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.shared.SharedTransport;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the write script's replies do to a JVM's bound on Redis's clock. */
class ClockReadingsTest {
  @RegisterExtension static final RedisExtension<RedisServer> REDIS = RedisExtension.server();

  @AutoClose
  private final Transport transport =
      SharedTransport.open(
          Settings.load(URI.create(REDIS.url()), getClass().getClassLoader(), new Properties())
              .connection());

  private final Partition partition =
      new ScriptedPartition(
          new Layout("p", "c"),
          0,
          1,
          new ClientIdentity(1, 0, List.of(), Duration.ofSeconds(30), 0),
          new CacheHistory(
              new Histories(transport, MonotonicClock.SYSTEM), HistoryPolicy.IGNORE, () -> {}),
          null);

  private long write() {
    Op removal = Write.removal(partition.entry(Bytes.of("7")));
    return transport.call(ScriptedPartition.batcherOf(removal), removal).receipt().now();
  }

  @Test
  void aBoundThatIsAheadOfTheClockIsGivenUpAtOnce() {
    write();
    partition.clock().observe(write() + 5_000_000, System.nanoTime());

    long before = write();
    long bound = partition.clock().atLeast(System.nanoTime());

    assertThat(bound).isBetween(before, write());
  }
}
