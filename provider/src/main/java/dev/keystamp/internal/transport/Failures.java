package dev.keystamp.internal.transport;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.TransportException.Kind;
import java.util.Objects;

/** The failures that several parts of the transport report. */
final class Failures {
  private Failures() {}

  static TransportException outage(String message) {
    return new TransportException(Kind.OUTAGE, message, null);
  }

  static TransportException closed() {
    return outage("The connection to Redis has been closed");
  }

  static TransportException unreachable(Address address, Throwable cause) {
    return new TransportException(
        Kind.OUTAGE, "Cannot reach Redis at " + address + " (" + reason(cause) + ")", cause);
  }

  static TransportException replica(Address address) {
    return outage("Redis at " + address + " is a replica, and Keystamp uses only masters");
  }

  /** The same failure for one of the callers that share it, with that caller's stack. */
  static TransportException copy(TransportException shared) {
    return new TransportException(
        shared.kind(), String.valueOf(shared.getMessage()), shared.getCause());
  }

  static String reason(Throwable cause) {
    return Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
  }
}
