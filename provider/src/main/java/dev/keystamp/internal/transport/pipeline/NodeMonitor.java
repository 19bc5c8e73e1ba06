package dev.keystamp.internal.transport.pipeline;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.transport.connection.Connection;
import dev.keystamp.internal.transport.connection.Connector;
import dev.keystamp.internal.transport.connection.ErrorReply;
import dev.keystamp.internal.transport.connection.Replies;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks a node who it is, four times a second from its first use on, over a connection of its own.
 * While the node is down or stalls, it also tries whether it runs a script.
 */
final class NodeMonitor {
  static final Duration INTERVAL = Duration.ofMillis(250);
  private static final Duration FIRST_PROBE = Duration.ofMillis(10);

  /** A name that has moved, and on some services a change of mode, show only to new connections. */
  private static final long FRESH_LOOK_NANOS = SECONDS.toNanos(5);

  private final Node node;
  private final Scheduler scheduler;
  private Scheduler.@Nullable Scheduled next;
  private Duration pause = INTERVAL;
  private boolean checking;
  private boolean stopped;

  // These belong to the check that is running.
  private @Nullable Connection connection;
  private long lookedAt;

  NodeMonitor(Node node, Scheduler scheduler) {
    this.node = node;
    this.scheduler = scheduler;
    lookedAt = scheduler.clock().nanos();
  }

  synchronized void start() {
    if (next == null) {
      scheduleNext();
    }
  }

  /** Checks soon, and then less and less often. */
  synchronized void hurry() {
    pause = FIRST_PROBE;
    scheduleNext();
  }

  synchronized void stop() {
    stopped = true;
    scheduleNext();
  }

  private void scheduleNext() {
    if (next != null) {
      next.cancel();
    }
    if (checking) {
      return;
    }
    if (stopped) {
      disconnect();
    } else {
      next = scheduler.after(pause, Lane.CONNECTIONS, this::run);
      pause = Collections.min(List.of(pause.multipliedBy(2), INTERVAL));
    }
  }

  private void run() {
    synchronized (this) {
      if (checking || stopped) {
        return;
      }
      checking = true;
    }
    boolean down = node.failure() != null;
    try {
      check(down);
    } catch (RedisSetupException e) {
      // A wrong password is not an outage: calls must get through to be told so.
      if (down) {
        node.recover();
      }
    } catch (IOException | RedisAccessException e) {
      // Whether that is an outage is for calls to find out. They no longer rely on the last answer.
      disconnect();
    } finally {
      synchronized (this) {
        checking = false;
        scheduleNext();
      }
    }
  }

  private void check(boolean down) throws IOException {
    if (down) {
      node.owner.suspect();
      disconnect();
    }
    Connection former = connection;
    connection = null;
    Connection current = node.confirmOrReplace(former, Connector.BACKGROUND_NANOS);
    connection = current;
    long now = node.clock.nanos();
    if (down || node.pauseFailure() != null || node.stalled(now)) {
      boolean serves = (!down || clusterIsUp(current)) && tryScript(current);
      if (down && serves) {
        node.recover();
      }
    } else if (!node.owner.clustered() && now - lookedAt > FRESH_LOOK_NANOS) {
      lookedAt = now;
      takeFreshLook();
    }
  }

  private void takeFreshLook() {
    try {
      node.connect(Connector.BACKGROUND_NANOS, false).close();
    } catch (RedisAccessException e) {
      // The node has taken note. A server at its client limit still serves the open connections.
    }
  }

  private boolean clusterIsUp(Connection current) throws IOException {
    return !node.owner.clustered()
        || "ok".equals(Replies.lines(current.ask("CLUSTER", "INFO")).get("cluster_state"));
  }

  /**
   * Tells whether the node serves reads, and notes whether it runs scripts. A late reply alone
   * proves nothing, since the server or the link may be slow. The node holds scripts back if
   *
   * <ol>
   *   <li>a script has had no reply for a quarter of the time-out,
   *   <li>a connection that is opened after that is greeted, and
   *   <li>the script still has no reply.
   * </ol>
   */
  private boolean tryScript(Connection current) throws IOException {
    current.finishWithin(node.timeout / 4);
    current.write("EVAL", "return 1", "0");
    current.flush();
    try {
      if (current.read() instanceof ErrorReply error
          && error.meaning() == ErrorReply.Meaning.NODE_NOT_READY) {
        return false;
      }
    } catch (SocketTimeoutException e) {
      try (current) {
        connection = null;
        connection = node.connect(Connector.BACKGROUND_NANOS, false);
        if (current.quiet()) {
          node.pauseScripts();
          return true;
        }
      }
    }
    node.resumeScripts();
    return true;
  }

  private void disconnect() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
