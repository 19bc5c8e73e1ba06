package dev.keystamp.internal.transport;

import dev.keystamp.internal.config.ConnectionSettings;
import redis.clients.jedis.util.JedisClusterCRC16;

/** Opens transports. */
public final class Transports {
  private Transports() {}

  /** Returns a transport that opens no socket and starts no thread before its first use. */
  public static Transport open(ConnectionSettings settings) {
    return new SharedTransport(settings);
  }

  /** The cluster hash slot of a key. */
  public static int slotOf(byte[] key) {
    return JedisClusterCRC16.getSlot(key);
  }
}
