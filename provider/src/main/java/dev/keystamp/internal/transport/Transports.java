package dev.keystamp.internal.transport;

import dev.keystamp.internal.config.ConnectionSettings;

/** Opens transports. */
public final class Transports {
  private Transports() {}

  /** Returns a transport that opens no socket and starts no thread before its first use. */
  public static Transport open(ConnectionSettings settings) {
    return new SharedTransport(settings);
  }
}
