package dev.keystamp.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.testkit.ImitatedService;
import dev.keystamp.testkit.RedisCluster;
import dev.keystamp.testkit.RedisDeployment;
import dev.keystamp.testkit.RedisOptions;
import dev.keystamp.testkit.RedisServer;
import dev.keystamp.testkit.ServiceProfile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.params.SetParams;
import redis.clients.jedis.resps.ScanResult;

/**
 * The deployments that contract tests share. Neither has the commands KEYS and CONFIG. The system
 * property {@code service} names a {@link ServiceProfile} to put them under.
 */
enum Topology {
  SERVER,
  CLUSTER;

  private RedisDeployment deployment;
  private final Map<RedisServer, Jedis> connections = new LinkedHashMap<>();

  /** Starts the deployment on first use. It ends with the JVM. */
  synchronized String url() {
    if (deployment == null) {
      String service = System.getProperty("service");
      deployment =
          service == null
              ? start("--rename-command", "KEYS", "", "--rename-command", "CONFIG", "")
              : ImitatedService.over(start(), ServiceProfile.named(service).restrictions());
      deployment.masters().forEach(master -> connections.put(master, master.client()));
    }
    return deployment.url();
  }

  private RedisDeployment start(String... arguments) {
    RedisOptions options = RedisOptions.defaults().args(arguments);
    return this == SERVER ? RedisServer.start(options) : RedisCluster.start(3, 0, options);
  }

  /** Runs a command on every master. */
  synchronized <T> List<T> onEach(Function<Jedis, T> command) {
    url();
    return connections.values().stream().map(command).toList();
  }

  /** Runs a command on the master that has this key. */
  synchronized <T> T on(String key, Function<Jedis, T> command) {
    url();
    for (Jedis master : connections.values()) {
      try {
        return command.apply(master);
      } catch (JedisDataException e) {
        if (!e.getMessage().startsWith("MOVED")) {
          throw e;
        }
      }
    }
    throw new IllegalStateException("No master has " + key);
  }

  /** All keys in Redis but the managers' roster, in order. */
  List<String> keys() {
    Set<String> keys = new TreeSet<>();
    onEach(Topology::scan).forEach(keys::addAll);
    keys.removeIf(key -> key.contains("{#roster}"));
    return List.copyOf(keys);
  }

  /** All keys but the partitions' control records. */
  List<String> dataKeys() {
    return keys().stream().filter(key -> !key.endsWith("}#")).toList();
  }

  /** The one key in Redis that has this end. */
  String keyEndingIn(String end) {
    List<String> found = keys().stream().filter(key -> key.endsWith(end)).toList();
    assertThat(found).as("keys that end in %s", end).hasSize(1);
    return found.get(0);
  }

  byte[] bytes(String key) {
    return on(key, redis -> redis.get(key.getBytes(UTF_8)));
  }

  /** Replaces a key's bytes and keeps its life. */
  void write(String key, byte[] bytes) {
    on(key, redis -> redis.set(key.getBytes(UTF_8), bytes, new SetParams().keepTtl()));
  }

  long millisLeft(String key) {
    return on(key, redis -> redis.pttl(key));
  }

  /** Loses a key, as an eviction does. */
  void evict(String key) {
    on(key, redis -> redis.del(key));
  }

  /** How often the masters have run a command, inside scripts too. */
  long callsOf(String command) {
    String start = "cmdstat_" + command + ":calls=";
    return onEach(redis -> redis.info("commandstats")).stream()
        .flatMap(String::lines)
        .filter(line -> line.startsWith(start))
        .mapToLong(line -> Long.parseLong(line.substring(start.length(), line.indexOf(','))))
        .sum();
  }

  private static List<String> scan(Jedis redis) {
    List<String> keys = new ArrayList<>();
    String cursor = ScanParams.SCAN_POINTER_START;
    do {
      ScanResult<String> page = redis.scan(cursor, new ScanParams().count(5000));
      keys.addAll(page.getResult());
      cursor = page.getCursor();
    } while (!cursor.equals(ScanParams.SCAN_POINTER_START));
    return keys;
  }
}
