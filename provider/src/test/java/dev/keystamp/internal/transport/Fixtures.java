package dev.keystamp.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.concurrent.ThreadScheduler;
import dev.keystamp.internal.config.ConnectionSettings;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.config.ConnectionSettings.Login;
import dev.keystamp.internal.config.ConnectionSettings.Tls;
import dev.keystamp.internal.transport.shared.SharedTransport;
import dev.keystamp.testkit.Await;
import dev.keystamp.testkit.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Batchers, settings and waits that the transport's tests share. */
final class Fixtures {
  /** Long enough never to run out on a busy machine. */
  static final Duration PATIENT = Duration.ofSeconds(20);

  /** For tests that wait for it to run out. */
  static final Duration BRIEF = Duration.ofMillis(700);

  static final Supplier<Login> ANONYMOUS = () -> new Login(null, null);

  private static final Script INCREMENT =
      new Script(
          """
          local counts = {}
          for i, key in ipairs(KEYS) do counts[i] = redis.call('INCR', key) end
          return counts
          """);

  private Fixtures() {}

  /** A batcher whose items are keys, and which records the size of each command. */
  abstract static class Keys<R> implements Batcher<String, R> {
    final List<Integer> sizes = Collections.synchronizedList(new ArrayList<>());
    private final int slot;
    int maxItems = 100;

    Keys(String tag) {
      slot = Transport.slotOf(bytes(tag));
    }

    @Override
    public int slot() {
      return slot;
    }

    @Override
    public int maxItems() {
      return maxItems;
    }

    @Override
    public int weight(String key) {
      return key.length();
    }

    @Override
    public Command command(List<String> keys, ServerIdentity server) {
      sizes.add(keys.size());
      return build(keys.stream().map(Fixtures::bytes).toList());
    }

    @Override
    public List<R> results(List<String> keys, Object reply, ServerIdentity server) {
      return ((List<?>) reply).stream().map(this::result).toList();
    }

    abstract Command build(List<byte[]> keys);

    abstract R result(Object element);
  }

  /** Reads keys with one hash tag; a missing one is the empty string. */
  static class Reads extends Keys<String> {
    Reads(String tag) {
      super(tag);
    }

    @Override
    public boolean repeatable() {
      return true;
    }

    @Override
    Command build(List<byte[]> keys) {
      return new Command.Plain(Stream.concat(Stream.of(bytes("MGET")), keys.stream()).toList());
    }

    @Override
    String result(Object element) {
      return element == null ? "" : string((byte[]) element);
    }
  }

  /** Blocks in Redis until its key holds a list. */
  static class SlowReads extends Reads {
    SlowReads() {
      super("");
    }

    @Override
    Command build(List<byte[]> keys) {
      return new Command.Plain(List.of(bytes("BLPOP"), keys.get(0), bytes("0")));
    }

    @Override
    public List<String> results(List<String> keys, Object reply, ServerIdentity server) {
      return List.of(result(((List<?>) reply).get(1)));
    }
  }

  /** Increments keys with one hash tag, so that a write that ran twice shows. */
  static class Increments extends Keys<Long> {
    Increments(String tag) {
      super(tag);
    }

    @Override
    public boolean repeatable() {
      return false;
    }

    @Override
    Command build(List<byte[]> keys) {
      return new Command.Eval(INCREMENT, keys, List.of());
    }

    @Override
    Long result(Object element) {
      return (Long) element;
    }
  }

  /** Records messages, and each loss as {@link #LOST}. */
  static class Inbox implements Subscriber {
    static final String LOST = "(lost)";
    final BlockingQueue<String> events = new LinkedBlockingQueue<>();

    @Override
    public void onMessage(byte[] message) {
      events.add(string(message));
    }

    @Override
    public void onLost() {
      events.add(LOST);
    }

    String next() throws InterruptedException {
      return events.poll(PATIENT.toSeconds(), SECONDS);
    }
  }

  /** Collects what is logged while it is open. */
  static final class Log implements AutoCloseable {
    private final PrintStream original = System.err;
    private final ByteArrayOutputStream captured = new ByteArrayOutputStream();

    Log() {
      System.setErr(new PrintStream(captured, true, UTF_8));
    }

    List<String> linesWith(String text) {
      return captured.toString(UTF_8).lines().filter(line -> line.contains(text)).toList();
    }

    @Override
    public void close() {
      System.setErr(original);
    }
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static String string(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  static Address address(int port) {
    return new Address("127.0.0.1", port);
  }

  /** The settings of a transport, which a test changes as it needs. */
  static final class Setup {
    List<Address> addresses;
    String sentinelMaster;
    int database;
    Supplier<Login> login = ANONYMOUS;
    Supplier<Login> sentinelLogin = ANONYMOUS;
    Duration credentialsRefresh = Duration.ofMinutes(1);
    UnaryOperator<Address> addressMap = UnaryOperator.identity();
    Tls tls;
    Duration timeout = PATIENT;
    int waitReplicas;
  }

  static Transport open(int port, Duration timeout) {
    return open(port, setup -> setup.timeout = timeout);
  }

  static Transport open(int port, Consumer<Setup> changes) {
    Setup setup = new Setup();
    setup.addresses = List.of(address(port));
    changes.accept(setup);
    return withOwnThreads(
        new ConnectionSettings(
            setup.addresses,
            setup.sentinelMaster,
            setup.database,
            setup.login,
            setup.sentinelLogin,
            setup.credentialsRefresh,
            setup.addressMap,
            setup.tls,
            setup.timeout,
            setup.waitReplicas));
  }

  /** A transport that takes its scheduler with it when it closes. */
  private static Transport withOwnThreads(ConnectionSettings settings) {
    ClassLoader loader = Fixtures.class.getClassLoader();
    ThreadScheduler scheduler = new ThreadScheduler(loader);
    Transport transport = new SharedTransport(settings, scheduler);
    InvocationHandler forward =
        (proxy, method, arguments) -> {
          try (ThreadScheduler ended = method.getName().equals("close") ? scheduler : null) {
            return method.invoke(transport, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (Transport) Proxy.newProxyInstance(loader, new Class<?>[] {Transport.class}, forward);
  }

  static Tls pem(Path ca, Path cert, Path key, boolean verifyHost) {
    return new Tls(ca, cert, key, null, null, null, verifyHost);
  }

  static String get(Transport transport, String key) {
    return transport.call(new Reads(key), key);
  }

  static long increment(Transport transport, String key) {
    return transport.call(new Increments(key), key);
  }

  static void set(RedisServer server, String key, String value) {
    server.call(client -> client.set(key, value));
  }

  /** A number from {@code INFO}, such as {@code cmdstat_mget:calls=}; 0 if it is not there. */
  static long count(RedisServer server, String prefix) {
    String info = server.call(client -> client.info("everything"));
    Matcher number = Pattern.compile(Pattern.quote(prefix) + "(\\d+)").matcher(info);
    return number.find() ? Long.parseLong(number.group(1)) : 0;
  }

  static RedisAccessException assertFails(
      Class<? extends RedisAccessException> kind, Runnable call) {
    try {
      call.run();
    } catch (RedisAccessException e) {
      assertThat(e).isInstanceOf(kind);
      return e;
    }
    throw new AssertionError("Expected a failure of kind " + kind);
  }

  /** Waits for a state, which the check describes by not failing. */
  static void eventually(Runnable check) {
    AtomicReference<Throwable> latest = new AtomicReference<>();
    try {
      Await.until(
          "a check to pass",
          () -> {
            try {
              check.run();
              return true;
            } catch (AssertionError | RedisAccessException e) {
              latest.set(e);
              return false;
            }
          });
    } catch (IllegalStateException e) {
      throw new AssertionError(e.getMessage(), latest.get());
    }
  }

  static <T> Future<T> inBackground(Callable<T> task) {
    FutureTask<T> future = new FutureTask<>(task);
    Thread thread = new Thread(future);
    thread.setDaemon(true);
    thread.start();
    return future;
  }

  static void inParallel(int threads, IntConsumer task) throws Exception {
    List<Future<Object>> futures =
        IntStream.range(0, threads)
            .mapToObj(i -> inBackground(Executors.callable(() -> task.accept(i))))
            .toList();
    for (Future<Object> future : futures) {
      future.get();
    }
  }
}
