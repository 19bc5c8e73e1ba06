package dev.keystamp.internal.store;

import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.script.ToolScript;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.List;

/** The one account in Redis to which all JVMs of a prefix add the rest that their sweeps owe. */
public final class SweepPace {
  private static final ToolScript SCRIPT = new ToolScript("sweep-pace");
  private static final int SLOT = 0;

  private final Transport transport;
  private final String prefix;

  public SweepPace(Transport transport, String prefix) {
    this.transport = transport;
    this.prefix = prefix;
  }

  /** Adds to the rest that is due, and returns all of it. */
  public Duration owe(Duration rest) {
    byte[] key = Layout.sharedKey(prefix, SLOT, "sweeps");
    List<byte[]> millis = List.of(Bytes.of(Long.toString(rest.toMillis())));
    return Duration.ofMillis((Long) SCRIPT.call(transport, List.of(key), millis).get(0));
  }
}
