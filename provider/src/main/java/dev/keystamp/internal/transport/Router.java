package dev.keystamp.internal.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.RedisSetupException;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a ticket goes, the first time and after each setback. Everything after the first
 * attempt happens in the background, while the caller only waits.
 */
final class Router implements Node.Owner {
  private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(1);
  private static final int MAX_DOUBLINGS = 5;

  final SlotTable table;
  final Directory directory;
  private final Background background;
  private final long timeout;

  Router(
      ConnectionSettings settings, Connector connector, Background background, Runnable onChange) {
    this.background = background;
    timeout = settings.timeout().toNanos();
    table =
        new SlotTable(
            address -> new Node(address, settings, connector, background, this), onChange);
    directory = new Directory(settings, connector, table, background);
  }

  /** Returns the lanes that the ticket must join, or null if it has failed or will go later. */
  @Nullable Lanes route(Ticket<?, ?> ticket, long now) {
    RedisAccessException failure = directory.failure();
    if (failure != null) {
      ticket.fail(failure);
      return null;
    }
    if (!table.known()) {
      directory.whenKnown(
          unknown -> {
            if (unknown == null) {
              submit(ticket);
            } else {
              ticket.fail(unknown);
            }
          });
      return null;
    }
    if (directory.inDoubt(now)) {
      ticket.delay = "the sentinels have not confirmed the master since this JVM was paused";
      submitAfterPause(ticket);
      return null;
    }
    int slot = ticket.batcher.slot();
    Node node = ticket.askAt == null ? table.masterOf(slot) : table.nodeAt(ticket.askAt);
    if (!Objects.equals(node, ticket.node)) {
      ticket.atNodeSince = now;
      ticket.node = node;
    }
    if (node == null) {
      ticket.delay = "slot " + slot + " has no master";
      directory.refresh();
      submitAfterPause(ticket);
      return null;
    }
    failure = node.failure();
    if (failure != null) {
      ticket.fail(failure);
      return null;
    }
    return node.lanesFor(ticket);
  }

  @Override
  public void resume(Ticket<?, ?> ticket, Node from) {
    ErrorReply setback = ticket.setback;
    ticket.setback = null;
    if (setback == null || setback.meaning() != ErrorReply.Meaning.NO_SCRIPT) {
      ticket.askAt = null;
    }
    if (setback != null) {
      ticket.delay = setback.text();
      switch (setback.meaning()) {
        case MOVED, ASK -> redirect(ticket, setback, from.address);
        case NO_SCRIPT -> ticket.withSource = true;
        case SLOT_NOT_READY -> ticket.alone = true;
        default -> directory.refresh();
      }
    }
    if (ticket.attempts++ == 0) {
      submit(ticket);
    } else {
      submitAfterPause(ticket);
    }
  }

  @Override
  public void suspect() {
    directory.refresh();
  }

  @Override
  public boolean clustered() {
    return table.clustered();
  }

  /** Fails a ticket whose time has run out, and blames its node if that has served nobody. */
  void expire(Ticket<?, ?> ticket, long now) {
    if (!table.known()) {
      ticket.fail(directory.giveUp());
      return;
    }
    Node node = ticket.node;
    String delay = ticket.delay;
    RedisAccessException failure =
        Failures.outage(
            (node == null ? "Redis" : "Redis at " + node.address)
                + " did not serve the call within "
                + NANOSECONDS.toMillis(timeout)
                + " ms"
                + (delay == null ? "" : " (" + delay + ")"));
    ticket.fail(failure);
    if (node != null) {
      node.tripIfSilent(failure, ticket.atNodeSince, now);
      node.lanesFor(ticket).passTurn();
    }
  }

  private void redirect(Ticket<?, ?> ticket, ErrorReply redirection, Address from) {
    if (!table.clustered()) {
      String message = "Redis at " + from + " has become a cluster node: " + redirection.text();
      ticket.fail(new RedisSetupException(message, null, true));
    } else if (redirection.meaning() == ErrorReply.Meaning.ASK) {
      ticket.askAt = redirection.target(from);
      ticket.alone = true;
    } else {
      table.move(ticket.batcher.slot(), redirection.target(from));
      directory.refresh();
    }
  }

  private void submitAfterPause(Ticket<?, ?> ticket) {
    int doublings = Math.min(ticket.attempts++ / 2, MAX_DOUBLINGS);
    background.schedule(() -> submit(ticket), FIRST_PAUSE_NANOS << doublings);
  }

  private void submit(Ticket<?, ?> ticket) {
    ticket.attended = false;
    long now = System.nanoTime();
    Lanes lanes = ticket.lapsed(now) ? null : route(ticket, now);
    if (lanes != null) {
      lanes.add(ticket);
      Flight flight = lanes.depart(now);
      if (flight != null) {
        flight.flyInBackground();
      }
    }
  }
}
