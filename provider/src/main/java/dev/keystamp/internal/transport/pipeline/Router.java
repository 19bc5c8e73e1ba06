package dev.keystamp.internal.transport.pipeline;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.Lane;
import dev.keystamp.internal.concurrent.Scheduler;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Contact;
import dev.keystamp.internal.transport.Transport;
import dev.keystamp.internal.transport.connection.Connector;
import dev.keystamp.internal.transport.connection.ErrorReply;
import dev.keystamp.internal.transport.connection.Failures;
import dev.keystamp.internal.transport.topology.SlotTable;
import dev.keystamp.internal.transport.topology.TopologyMonitor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a request goes, the first time and after each setback. Everything after the first
 * attempt happens in the background, while the caller only waits.
 */
public final class Router {
  private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(1);
  private static final int MAX_DOUBLINGS = 5;

  private final SlotTable table;
  private final TopologyMonitor topology;
  private final Scheduler scheduler;
  private final Runnable onChange;
  private final Function<Address, Node> newNode;
  private final long timeout;
  private final Map<Address, Node> nodes = new ConcurrentHashMap<>();

  /** Requests between two attempts. Whoever removes one from here sends or fails it. */
  private final Set<Request<?, ?>> pausing = ConcurrentHashMap.newKeySet();

  /** The listener hears when a slot has another master, or a master another identity. */
  public Router(
      ConnectionSettings settings, Connector connector, Scheduler scheduler, Runnable onChange) {
    this.scheduler = scheduler;
    this.onChange = onChange;
    timeout = settings.timeout().toNanos();
    News news = new News();
    table = new SlotTable(news);
    topology = new TopologyMonitor(settings, connector, table, scheduler);
    newNode =
        address -> {
          Node node = new Node(address, settings, connector, scheduler, news);
          if (topology.hasFailed()) {
            node.known.fellSilent();
          }
          return node;
        };
  }

  public SlotTable table() {
    return table;
  }

  public TopologyMonitor topology() {
    return topology;
  }

  public Node nodeAt(Address address) {
    Node node = nodes.get(address);
    return node != null ? node : nodes.computeIfAbsent(address, newNode);
  }

  /** See {@link Transport#contactWith}. */
  public Contact contactWith(int slot) {
    Address master = table.masterOf(slot);
    Node node = master == null ? null : nodes.get(master);
    return node == null ? Contact.NONE : node.known.contact();
  }

  /** Makes each node say who it is before its next command, wherever that is redirected to. */
  public void doubtIdentities() {
    nodes.values().forEach(node -> node.known.doubt());
  }

  public boolean breakerOpen() {
    return topology.breakerOpen()
        || nodes.values().stream().anyMatch(node -> node.failure() != null);
  }

  public boolean writesRefused() {
    return nodes.values().stream().anyMatch(Node::writesRefused);
  }

  /** Fails all that waits. The connector has been closed before, so nothing new is taken. */
  public void close() {
    topology.close();
    nodes.values().forEach(Node::retire);
    pausing.forEach(this::endPause);
  }

  /** Returns the group that the request must join, or null if it has failed or will go later. */
  @Nullable ConnectionGroup route(Request<?, ?> request, long now) {
    RedisAccessException failure = topology.failure();
    if (failure != null) {
      request.fail(failure);
      return null;
    }
    if (!table.known()) {
      topology.whenKnown(
          unknown -> {
            if (unknown == null) {
              send(request);
            } else {
              request.fail(unknown);
            }
          });
      return null;
    }
    if (topology.inDoubt(now)) {
      request.delay = "the sentinels have not confirmed the master since this JVM was paused";
      sendAfterPause(request);
      return null;
    }
    int slot = request.batcher.slot();
    Address address = request.askAt == null ? table.masterOf(slot) : request.askAt;
    Node node = address == null ? null : nodeAt(address);
    if (!Objects.equals(node, request.node)) {
      request.atNodeSince = now;
      request.node = node;
    }
    if (node == null) {
      request.delay = "slot " + slot + " has no master";
      topology.refresh();
      sendAfterPause(request);
      return null;
    }
    failure = node.failure();
    if (failure != null) {
      request.fail(failure);
      return null;
    }
    return node.groupFor(request);
  }

  private void resume(Request<?, ?> request, Node from) {
    ErrorReply setback = request.setback;
    request.setback = null;
    if (setback == null || setback.meaning() != ErrorReply.Meaning.NO_SCRIPT) {
      request.askAt = null;
    }
    if (setback != null) {
      request.delay = setback.text();
      switch (setback.meaning()) {
        case MOVED, ASK -> redirect(request, setback, from.address);
        case NO_SCRIPT -> request.withSource = true;
        case SLOT_NOT_READY -> request.alone = true;
        default -> topology.refresh();
      }
    }
    if (request.attempts++ == 0) {
      send(request);
    } else {
      sendAfterPause(request);
    }
  }

  /** Fails a request whose time has run out, and blames its node if that has served nobody. */
  void expire(Request<?, ?> request, long now) {
    if (!table.known()) {
      request.fail(topology.giveUp());
      return;
    }
    Node node = request.node;
    String delay = request.delay;
    RedisAccessException failure =
        Failures.unavailable(
            (node == null ? "Redis" : "Redis at " + node.address)
                + " did not serve the call within "
                + NANOSECONDS.toMillis(timeout)
                + " ms"
                + (delay == null ? "" : " (" + delay + ")"));
    request.fail(failure);
    if (node != null) {
      node.tripIfSilent(failure, request.atNodeSince, now);
      node.groupFor(request).passTurn();
    }
  }

  private void redirect(Request<?, ?> request, ErrorReply redirection, Address from) {
    if (!table.clustered()) {
      // The next attempt asks the server for its mode, and opens the breaker.
      nodeAt(from).known.doubt();
    } else if (redirection.meaning() == ErrorReply.Meaning.ASK) {
      request.askAt = redirection.target(from);
      request.alone = true;
    } else {
      table.move(request.batcher.slot(), redirection.target(from));
      topology.refresh();
    }
  }

  private void sendAfterPause(Request<?, ?> request) {
    int doublings = Math.min(request.attempts++ / 2, MAX_DOUBLINGS);
    pausing.add(request);
    scheduler.after(
        Duration.ofNanos(FIRST_PAUSE_NANOS << doublings), Lane.TIMER, () -> endPause(request));
    if (topology.failure() != null) {
      // The transport may have been closed, and its timer with it.
      endPause(request);
    }
  }

  private void endPause(Request<?, ?> request) {
    if (pausing.remove(request)) {
      send(request);
    }
  }

  private void send(Request<?, ?> request) {
    request.attended = false;
    long now = scheduler.clock().nanos();
    ConnectionGroup group = request.lapsed(now) ? null : route(request, now);
    if (group != null) {
      group.add(request);
      Pipeline pipeline = group.depart(now);
      if (pipeline != null) {
        pipeline.runInBackground();
      }
    }
  }

  /** What the slot table and the nodes report. */
  private final class News implements SlotTable.Listener, Node.Owner {
    @Override
    public void mastersAre(Set<Address> masters) {
      for (Node node : List.copyOf(nodes.values())) {
        if (!masters.contains(node.address) && nodes.remove(node.address, node)) {
          node.retire();
        }
      }
    }

    @Override
    public void mastersChanged() {
      onChange.run();
    }

    @Override
    public void identityChanged() {
      onChange.run();
    }

    @Override
    public void resume(Request<?, ?> request, Node from) {
      Router.this.resume(request, from);
    }

    @Override
    public void suspect() {
      topology.refresh();
    }

    @Override
    public boolean clustered() {
      return table.clustered();
    }
  }
}
