package dev.keystamp.faults;

import dev.keystamp.faults.Call.Op;
import java.time.Duration;
import java.util.Properties;

/** The clients' settings, and the bounds that the checker holds them to. */
final class Limits {
  static final Duration TIMEOUT = Duration.ofMillis(500);
  static final Duration NEAR_LEASE = Duration.ofSeconds(1);
  static final Duration LEASE = Duration.ofSeconds(1);
  static final Duration WAIT = Duration.ofMillis(1500);

  /** How long a client may still use a master that has been replaced. */
  static final Duration NOTICE = Duration.ofSeconds(1);

  static final Duration RECOVERY = Duration.ofSeconds(5);

  /**
   * What a JVM may have at the end beyond the most that it had in the first half of its life. Any
   * burst may start a thread for each connection, which then idles for a minute.
   */
  static final Usage GROWTH = new Usage(32, 16, 2 << 20);

  /** A JVM that has seen fewer recoveries is still filling its pools. */
  static final int SAMPLES_FOR_GROWTH = 10;

  static final int SAMPLES_AT_THE_END = 3;

  /** For threads that wait for a processor while their JVM as a whole runs. */
  private static final Duration SLACK = Duration.ofMillis(500);

  private Limits() {}

  /**
   * One time-out for the call, one and a half to repair failed writes, and the waits it may meet.
   */
  static Duration deadline(Op op) {
    Duration plain = TIMEOUT.multipliedBy(5).dividedBy(2).plus(NEAR_LEASE).plus(SLACK);
    return op == Op.LOAD || op == Op.INCREMENT ? plain.plus(WAIT) : plain;
  }

  static Properties settings(boolean near) {
    Properties settings = new Properties();
    settings.setProperty("keystamp.timeout", TIMEOUT.toString());
    settings.setProperty("keystamp.defaults.lease.time", LEASE.toString());
    settings.setProperty("keystamp.defaults.lease.wait", WAIT.toString());
    settings.setProperty("keystamp.defaults.load.wait", WAIT.toString());
    settings.setProperty("keystamp.defaults.near.max-entries", near ? "1000" : "0");
    return settings;
  }
}
