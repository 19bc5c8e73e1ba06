package dev.keystamp.internal.store;

import static java.util.Objects.requireNonNullElse;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.RedisUnavailableException;
import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.Dialect;
import dev.keystamp.internal.store.layout.Layout;
import dev.keystamp.internal.store.script.ToolScript;
import dev.keystamp.internal.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Finds out, before a manager's first read or write, whether Redis offers what the promises need.
 * Plain reads would work on a server that refuses every script, and would then miss in silence.
 */
public final class ServerCheck {
  private static final ToolScript CHECK = new ToolScript("check");

  /** For how long a refusal stands, so that a mended server is noticed without a restart. */
  private static final Duration AFTER_REFUSAL = Duration.ofSeconds(1);

  /** A server that pauses writes holds up the check, but its readers need not wait for that. */
  private static final Duration AFTER_OUTAGE = Duration.ofSeconds(10);

  private final Transport transport;
  private final byte[] root;
  private final byte[] key;
  private final int database;
  private final boolean waitsForReplicas;
  private final MonotonicClock clock;
  private final ReentrantLock checking = new ReentrantLock();
  private boolean passed;
  private long nextAttempt;
  private @Nullable String refusal;
  private volatile @Nullable Dialect dialect;

  public ServerCheck(
      Transport transport,
      String prefix,
      int database,
      boolean waitsForReplicas,
      MonotonicClock clock) {
    this.transport = transport;
    this.root = Bytes.of(Layout.rootOf(prefix));
    this.key = Bytes.join(root, Bytes.of("{#check}"));
    this.database = database;
    this.waitsForReplicas = waitsForReplicas;
    this.clock = clock;
    this.nextAttempt = clock.nanos();
  }

  /**
   * Returns unless Redis is known to lack something. Call it once Redis has taken the login.
   *
   * @throws RedisSetupException naming all that it lacks
   */
  public void require() {
    checking.lock();
    try {
      if (!passed && clock.nanos() - nextAttempt >= 0) {
        attempt();
      }
      if (refusal != null) {
        throw new RedisSetupException(refusal, null, false);
      }
    } finally {
      checking.unlock();
    }
  }

  private void attempt() {
    Duration pause = AFTER_REFUSAL;
    try {
      List<String> lacks = lacks();
      if (lacks.isEmpty()) {
        dialect();
        passed = true;
      }
      refusal =
          passed
              ? null
              : "Redis at %s, or its ACL, lacks what Keystamp needs: %s"
                  .formatted(transport.masterOf(Transport.slotOf(key)), String.join("; ", lacks));
    } catch (RedisUnavailableException e) {
      pause = AFTER_OUTAGE;
    }
    nextAttempt = clock.nanos() + pause.toNanos();
  }

  /**
   * Asks Redis now, and names each thing that it lacks, with its own words for the refusal.
   *
   * @throws RedisUnavailableException if it does not answer
   */
  public List<String> lacks() {
    Servers servers = new Servers(transport);
    int slot = Transport.slotOf(key);
    List<String> lacks = new ArrayList<>();
    need(
        "Lua scripts",
        () ->
            CHECK
                .call(transport, List.of(key), Servers.encode(database))
                .forEach(line -> lacks.add(Servers.text(line))),
        lacks);
    need("SCAN", () -> servers.ask(slot, "SCAN", 0, "COUNT", 1), lacks);
    if (waitsForReplicas) {
      need("WAIT, for the setting wait-replicas", () -> servers.ask(slot, "WAIT", 0, 1), lacks);
    }
    return lacks;
  }

  /**
   * The server's dialect, for what depends on it.
   *
   * @throws RedisUnavailableException if it has never answered that, and does not now
   */
  Dialect dialect() {
    Dialect known = dialect;
    if (known == null) {
      known = new DialectTrials(transport, root, key).run();
      dialect = known;
    }
    return known;
  }

  /** The same without asking, for what may assume the plain one meanwhile. */
  Dialect dialectSoFar() {
    return requireNonNullElse(dialect, Dialect.PLAIN);
  }

  private static void need(String what, Runnable trial, List<String> lacks) {
    try {
      trial.run();
    } catch (RedisUnavailableException e) {
      throw e;
    } catch (RedisAccessException e) {
      lacks.add(what + " (" + e.getMessage() + ")");
    }
  }
}
