package dev.keystamp.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A master and a replica watched by sentinels, which count a server as down after two seconds. */
public final class RedisSentinels implements RedisDeployment {
  /** The name under which the sentinels know the master. */
  public static final String MASTER_NAME = "mymaster";

  private final RedisOptions options;
  private final List<RedisServer> servers = new ArrayList<>();
  private final List<RedisServer> sentinels = new ArrayList<>();

  private RedisSentinels(RedisOptions options) {
    this.options = options;
  }

  /** Starts a master, a replica and three sentinels, all without a password. */
  public static RedisSentinels start() {
    return start(3, RedisOptions.defaults(), RedisOptions.defaults());
  }

  /**
   * Starts a master, a replica and sentinels, and returns once they all know each other. The
   * sentinels have options of their own, and so a password of their own. Use TLS in both or
   * neither.
   */
  public static RedisSentinels start(
      int sentinelCount, RedisOptions serverOptions, RedisOptions sentinelOptions) {
    if (sentinelCount < 1) {
      throw new IllegalArgumentException("At least one sentinel is needed, not " + sentinelCount);
    }
    RedisSentinels deployment = new RedisSentinels(serverOptions);
    try {
      deployment.startServers();
      deployment.startSentinels(sentinelCount, sentinelOptions);
      return deployment;
    } catch (RuntimeException e) {
      deployment.close();
      throw e;
    }
  }

  private void startServers() {
    RedisServer master = RedisServer.start(options);
    servers.add(master);
    RedisServer replica = RedisServer.start(options);
    servers.add(replica);
    replica.call(client -> client.replicaof(master.host(), master.port()));
    Await.until("the replica to catch up", () -> replica.isReplicaOf(master));
  }

  private void startSentinels(int count, RedisOptions sentinelOptions) {
    RedisServer master = servers.get(0);
    int quorum = count / 2 + 1;
    List<String> config = new ArrayList<>();
    config.add(directive("monitor", master.host() + " " + master.port() + " " + quorum));
    config.add(directive("down-after-milliseconds", "2000"));
    config.add(directive("failover-timeout", "4000"));
    String password = master.password();
    if (password != null) {
      config.add(directive("auth-pass", quoted(password)));
    }
    for (int i = 0; i < count; i++) {
      sentinels.add(
          RedisServer.start(sentinelOptions.args("--sentinel"), config, Loopback::freePort));
    }
    String acquainted = "slaves=1,sentinels=" + count;
    for (RedisServer sentinel : sentinels) {
      Await.until(
          "the sentinels to find each other and the replica",
          () -> sentinel.call(client -> client.info("sentinel")).contains(acquainted));
    }
  }

  private static String directive(String name, String value) {
    return "sentinel " + name + " " + MASTER_NAME + " " + value;
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
  }

  /** Returns the sentinels' URL. A password in it is the master's, never the sentinels' own. */
  @Override
  public String url() {
    return options.scheme()
        + "-sentinel://"
        + Loopback.userInfo("", options.defaultPassword())
        + sentinels.stream().map(RedisServer::address).collect(Collectors.joining(","))
        + "/"
        + MASTER_NAME;
  }

  @Override
  public List<RedisServer> masters() {
    return List.of(master());
  }

  /** Returns the server that the first running sentinel names as master. */
  public RedisServer master() {
    return masterNamedBy(runningSentinels().get(0));
  }

  /** Returns the server that is not the master. */
  public RedisServer replica() {
    return servers.get(1 - servers.indexOf(master()));
  }

  /** Returns the sentinels, running or not. */
  public List<RedisServer> sentinels() {
    return List.copyOf(sentinels);
  }

  /**
   * Has a sentinel promote the replica, and returns it once all running sentinels name it. As in
   * production, an old master that still runs takes writes for some seconds more, and loses them.
   */
  public RedisServer failover() {
    RedisServer successor = replica();
    RedisServer leader = runningSentinels().get(0);
    // The leader refuses while it knows no fit replica, and while a failover is under way.
    Await.until(
        "the sentinels to promote " + successor,
        () -> {
          if (!masterNamedBy(leader).equals(successor)) {
            leader.call(client -> client.sentinelFailover(MASTER_NAME));
          }
          return runningSentinels().stream()
              .allMatch(sentinel -> masterNamedBy(sentinel).equals(successor));
        });
    return successor;
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    servers.forEach(RedisServer::close);
  }

  private List<RedisServer> runningSentinels() {
    List<RedisServer> running = sentinels.stream().filter(RedisServer::isRunning).toList();
    if (running.isEmpty()) {
      throw new IllegalStateException("No sentinel is running");
    }
    return running;
  }

  private RedisServer masterNamedBy(RedisServer sentinel) {
    String port = sentinel.call(client -> client.sentinelGetMasterAddrByName(MASTER_NAME)).get(1);
    return servers.stream()
        .filter(server -> server.port() == Integer.parseInt(port))
        .findFirst()
        .orElseThrow();
  }
}
