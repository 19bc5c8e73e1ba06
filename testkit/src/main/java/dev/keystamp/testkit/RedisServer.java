package dev.keystamp.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * A real Redis or Valkey process on a free loopback port, with a temporary directory of its own.
 *
 * <p>The program is {@code redis-server} or {@code valkey-server} from the PATH, or the one that
 * the environment variable {@code REDIS_SERVER_BIN} names. A server that is not closed is killed
 * when the JVM exits. Any thread may use a server, but only one at a time may kill, restart, freeze
 * or thaw it.
 */
public final class RedisServer implements RedisDeployment {
  private static final int PORT_ATTEMPTS = 10;
  private static final int CLIENT_TIMEOUT_MILLIS = 10_000;

  private final RedisOptions options;
  private final Path directory;
  private final int port;
  private volatile Process process;
  private volatile boolean frozen;

  private RedisServer(RedisOptions options, Path directory, int port) {
    this.options = options;
    this.directory = directory;
    this.port = port;
    this.process = ServerProcess.launch(directory, options.argumentsFor(port));
  }

  /** Starts a server with extra arguments, such as {@code "--maxmemory", "10mb"}. */
  public static RedisServer start(String... args) {
    return start(RedisOptions.defaults().args(args));
  }

  /** Starts a server, and returns once it accepts connections. */
  public static RedisServer start(RedisOptions options) {
    return start(options, List.of(), Loopback::freePort);
  }

  static RedisServer start(RedisOptions options, List<String> configLines, IntSupplier ports) {
    for (int attempt = 1; ; attempt++) {
      Path directory = Leftovers.newDirectory();
      try {
        Files.write(directory.resolve(ServerProcess.CONFIG_FILE), configLines);
        return new RedisServer(options, directory, ports.getAsInt());
      } catch (IOException e) {
        Leftovers.delete(directory);
        throw new UncheckedIOException(e);
      } catch (RuntimeException e) {
        Leftovers.delete(directory);
        if (!(e instanceof ServerProcess.PortTakenException) || attempt == PORT_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** Returns the address that the server listens on, {@code 127.0.0.1}. */
  public String host() {
    return Loopback.HOST;
  }

  /** Returns the port, which stays the same across restarts. */
  public int port() {
    return port;
  }

  /** Returns {@code host:port}. */
  public String address() {
    return host() + ":" + port;
  }

  @Override
  public String url() {
    return urlThrough(port);
  }

  /** Returns the URL that logs in as an ACL user. */
  public String url(String user, String password) {
    return url(user, password, port);
  }

  private String url(String user, @Nullable String password, int urlPort) {
    return options.scheme() + "://" + Loopback.userInfo(user, password) + host() + ":" + urlPort;
  }

  String urlThrough(int proxyPort) {
    return url("", password(), proxyPort);
  }

  @Override
  public List<RedisServer> masters() {
    return List.of(this);
  }

  /** Opens a connection as the default user, for the caller to close. */
  public Jedis client() {
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .protocol(RedisProtocol.RESP2)
            .timeoutMillis(CLIENT_TIMEOUT_MILLIS)
            .password(password())
            .build();
    TestCertificates certificates = options.certificates();
    return certificates == null
        ? new Jedis(new HostAndPort(host(), port), config)
        : new Jedis(() -> tlsSocket(certificates), config);
  }

  /** Checks no host name, so that a test can inspect a server whose certificate has a wrong one. */
  private Socket tlsSocket(TestCertificates certificates) {
    try {
      Socket socket = certificates.clientContext().getSocketFactory().createSocket(host(), port);
      socket.setSoTimeout(CLIENT_TIMEOUT_MILLIS);
      socket.setTcpNoDelay(true);
      return socket;
    } catch (IOException e) {
      throw new JedisConnectionException("Cannot connect to " + this, e);
    }
  }

  /** Runs commands on a connection of their own, as in {@code server.call(Jedis::dbSize)}. */
  public <T extends @Nullable Object> T call(Function<Jedis, T> commands) {
    try (Jedis client = client()) {
      return commands.apply(client);
    }
  }

  /** Returns whether the process is alive and not frozen. */
  public boolean isRunning() {
    return process.isAlive() && !frozen;
  }

  /** Returns what the server has logged since it last started. */
  public String log() {
    return ServerProcess.log(directory);
  }

  /** Ends the process at once, as a crash would. */
  public void kill() {
    Leftovers.kill(process);
    frozen = false;
  }

  /** Kills the server if need be and starts it on the same port. Unsaved data is lost. */
  public void restart() {
    kill();
    process = ServerProcess.launch(directory, options.argumentsFor(port));
  }

  /** Suspends the process with SIGSTOP: connections stay open, and nothing is answered. */
  public void freeze() {
    Programs.suspend(process);
    frozen = true;
  }

  /** Lets a frozen server go on. It then runs the commands that it was sent meanwhile. */
  public void thaw() {
    Programs.resume(process);
    frozen = false;
  }

  @Override
  public void close() {
    kill();
    Leftovers.delete(directory);
  }

  @Override
  public String toString() {
    return "Redis at " + address();
  }

  @Nullable String password() {
    return options.defaultPassword();
  }

  boolean isMaster() {
    return isRunning() && reports("role:master");
  }

  boolean isReplicaOf(RedisServer master) {
    return isRunning() && reports("master_port:" + master.port, "master_link_status:up");
  }

  private boolean reports(String... replicationFacts) {
    return call(client -> client.info("replication"))
        .lines()
        .toList()
        .containsAll(List.of(replicationFacts));
  }
}
