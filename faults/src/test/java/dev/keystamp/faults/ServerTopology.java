package dev.keystamp.faults;

import dev.keystamp.faults.Call.Op;
import dev.keystamp.testkit.FaultProxy;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** One server, which each client reaches through a proxy of its own. */
final class ServerTopology implements Topology {
  private static final Duration PAST_TIMEOUT = Limits.TIMEOUT.plusMillis(200);
  private static final Duration PAST_LEASE = Limits.NEAR_LEASE.plusMillis(300);

  private final RedisServer server;
  private final List<FaultProxy> proxies;

  ServerTopology(RedisOptions options) {
    server = RedisServer.start(options);
    proxies = Stream.generate(() -> FaultProxy.start(server)).limit(Fleet.SIZE).toList();
  }

  @Override
  public String url(int seat) {
    return proxies.get(seat).url();
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults = new ArrayList<>(CommonFaults.others(server));
    faults.add(CommonFaults.flushScripts(server));
    faults.add(Fault.always("server kill", this::kill));
    faults.add(Fault.always("restart from a snapshot", this::restore));
    faults.add(Fault.always("server freeze", this::freeze));
    faults.add(network("cut", FaultProxy::cut, Duration.ofMillis(300)));
    faults.add(network("delay", proxy -> proxy.delay(Duration.ofMillis(40)), PAST_TIMEOUT));
    faults.add(network("black hole", FaultProxy::blackHole, PAST_LEASE));
    faults.add(network("dropped replies", FaultProxy::dropReplies, PAST_TIMEOUT));
    faults.add(network("late delivery", FaultProxy::stall, PAST_LEASE));
    return faults;
  }

  private void kill(Run run) {
    run.lose(
        () -> {
          server.call(Jedis::flushAll);
          server.call(Jedis::save);
          restart(run);
        });
  }

  private void restore(Run run) {
    server.call(Jedis::save);
    run.sleep(Duration.ofMillis(500));
    run.setBack(() -> restart(run));
  }

  private void restart(Run run) {
    server.kill();
    run.sleep(Duration.ofMillis(run.pick(List.of(0, 300))));
    server.restart();
  }

  /** Long enough for a call that waits it out to be past its deadline. */
  private void freeze(Run run) {
    server.freeze();
    run.sleep(Limits.deadline(Op.PUT).plusMillis(200));
    server.thaw();
  }

  /** A near cache is cut off while the other clients go on writing. */
  private Fault network(String name, Consumer<FaultProxy> harm, Duration length) {
    return Fault.always(
        name,
        run -> {
          FaultProxy proxy = run.pick(proxies.subList(1, Fleet.SIZE));
          harm.accept(proxy);
          run.sleep(length);
          proxy.heal();
        });
  }

  @Override
  public void close() {
    proxies.forEach(FaultProxy::close);
    server.close();
  }
}
