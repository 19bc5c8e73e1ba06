package dev.keystamp.internal.store.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Partition;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.WriteOps.Write;
import dev.keystamp.testkit.RedisExtension;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the write script's replies do to a JVM's bound on Redis's clock. */
class ClockReadingsTest {
  @RegisterExtension static final RedisExtension<RedisServer> REDIS = RedisExtension.server();

  @AutoClose
  private final BarePartition bare = new BarePartition(REDIS.url(), 0, Duration.ofSeconds(30));

  private final Partition partition = bare.partition;

  private long write() {
    Op removal = Write.removal(partition.entry(Bytes.of("7")));
    return bare.transport.call(ScriptedPartition.batcherOf(removal), removal).receipt().now();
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
