package dev.keystamp.internal.transport.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keystamp.internal.concurrent.MonotonicClock;
import dev.keystamp.internal.config.ConnectionSettings.Address;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.Script;
import dev.keystamp.internal.transport.ServerIdentity;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.args.Rawable;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * One Jedis connection, with deadlines, and with the identity of its server. One thread may read
 * while another writes.
 */
public final class Connection implements AutoCloseable {
  /** The server is running a long script, and will not say who it is until that has ended. */
  public static final class BusyException extends IOException {
    private static final long serialVersionUID = 1L;

    private BusyException(ErrorReply error) {
      super(error.text());
    }
  }

  /** Jedis flushes only when it also reads, but several pipelines are sent before any is read. */
  private static final class Flushable extends redis.clients.jedis.Connection {
    Flushable(JedisSocketFactory socket, JedisClientConfig config) {
      super(socket, config);
    }

    void send() {
      flush();
    }
  }

  private final Address address;
  private final DeadlineChannel channel;
  private final MonotonicClock clock;
  private final Flushable jedis;
  private volatile @Nullable ServerIdentity identity;
  private volatile boolean loginOutdated;

  /**
   * Lets Jedis log in and select the database. The socket never calls itself closed, so Jedis never
   * reconnects by itself, which it would do without logging in.
   */
  Connection(
      Address address,
      DeadlineChannel channel,
      StreamSocket socket,
      JedisClientConfig config,
      MonotonicClock clock)
      throws IOException {
    this.address = address;
    this.channel = channel;
    this.clock = clock;
    try {
      jedis = new Flushable(() -> socket, config);
    } catch (JedisDataException e) {
      // The error for an unknown command repeats its arguments, and so the password.
      String text = String.valueOf(e.getMessage()).replaceFirst("(?s), with args beginning.*", "");
      throw ErrorReply.of(text).toSetupFailure(address);
    } catch (JedisConnectionException e) {
      throw unwrap(e);
    }
  }

  public Address address() {
    return address;
  }

  /** Gives the next reads and writes this long, all together. */
  public void finishWithin(long nanos) {
    finishBy(clock.nanos() + nanos);
  }

  public void finishBy(long deadline) {
    channel.readBy(deadline);
    channel.writeBy(deadline);
  }

  public void readWithin(long nanos) {
    channel.readBy(clock.nanos() + nanos);
  }

  public void writeWithin(long nanos) {
    channel.writeBy(clock.nanos() + nanos);
  }

  /** Sets what the thread does, once, before it waits for more than a few milliseconds. */
  public void onStall(@Nullable Runnable action) {
    channel.onStall(action);
  }

  public void write(String... words) throws IOException {
    write(Arrays.stream(words).map(word -> word.getBytes(UTF_8)).toList());
  }

  public void write(List<byte[]> words) throws IOException {
    byte[] name = words.get(0);
    write(add(new CommandArguments(() -> name), words.subList(1, words.size())));
  }

  /** Writes a command; a script goes by its digest unless Redis needs its source. */
  public void write(Command command, boolean withSource) throws IOException {
    if (command instanceof Command.Eval eval) {
      Script script = eval.script();
      CommandArguments call =
          withSource
              ? new CommandArguments(Protocol.Command.EVAL).add((Rawable) script::source)
              : new CommandArguments(Protocol.Command.EVALSHA).add((Rawable) script::digest);
      write(add(add(call.add(eval.keys().size()), eval.keys()), eval.arguments()));
    } else {
      write(((Command.Plain) command).words());
    }
  }

  private void write(CommandArguments command) throws IOException {
    try {
      jedis.sendCommand(command);
    } catch (JedisConnectionException e) {
      throw unwrap(e);
    }
  }

  public void flush() throws IOException {
    try {
      jedis.send();
    } catch (JedisConnectionException e) {
      throw unwrap(e);
    }
  }

  /** Reads a reply or a published message. An error comes back as an {@link ErrorReply}. */
  public @Nullable Object read() throws IOException {
    try {
      return jedis.getUnflushedObject();
    } catch (JedisDataException e) {
      return ErrorReply.of(String.valueOf(e.getMessage()));
    } catch (JedisConnectionException e) {
      throw unwrap(e);
    }
  }

  /** Runs one of the transport's own commands, which only a wrong set-up makes Redis refuse. */
  public @Nullable Object ask(String... words) throws IOException {
    write(words);
    flush();
    return accepted(read());
  }

  /** What the server said about itself when it was last asked on this connection. */
  public ServerIdentity identity() {
    return requireNonNull(identity);
  }

  /**
   * Asks the server who it is, in one round trip. What cannot change under a connection, and what
   * was denied, is asked only the first time. Redis 6 takes one section for each {@code INFO}.
   */
  public ServerIdentity identify() throws IOException {
    ServerIdentity before = identity;
    boolean asksHistory = before == null || before.historyKnown();
    long now = clock.nanos();
    write("HELLO", "2");
    if (asksHistory) {
      write("INFO", "replication");
    }
    if (before == null) {
      write("INFO", "server");
    }
    flush();
    Object hello = accepted(read());
    String mode = Replies.field(hello, "mode");
    if (mode.equals("sentinel")) {
      throw Failures.setup(
          address + " is a sentinel: use a redis-sentinel:// address that names a master", null);
    }
    Map<String, String> history = asksHistory ? readInfo() : Map.of();
    String previous = history.get("master_replid2");
    ServerIdentity current =
        new ServerIdentity(
            mode.equals("cluster"),
            Replies.field(hello, "role").equals("master"),
            before == null ? readInfo().get("run_id") : before.runId(),
            history.get("master_replid"),
            previous == null || previous.chars().allMatch(c -> c == '0') ? null : previous,
            now);
    identity = current;
    return current;
  }

  /** Tells, without waiting, whether the peer has neither left nor sent anything. */
  public boolean quiet() {
    return channel.quiet();
  }

  /** Whether it logged in with credentials that have been replaced by others that work. */
  public boolean loginOutdated() {
    return loginOutdated;
  }

  void outdateLogin() {
    loginOutdated = true;
  }

  boolean closed() {
    return channel.closed();
  }

  /** Any thread may call this. Jedis's own close would first flush, and so could block. */
  @Override
  public void close() {
    channel.close();
  }

  private @Nullable Object accepted(@Nullable Object reply) {
    if (reply instanceof ErrorReply error) {
      throw error.toSetupFailure(address);
    }
    return reply;
  }

  private Map<String, String> readInfo() throws IOException {
    Object reply = read();
    if (!(reply instanceof ErrorReply error)) {
      return Replies.lines(reply);
    }
    if (error.meaning() == ErrorReply.Meaning.NODE_NOT_READY) {
      throw new BusyException(error);
    }
    return Map.of();
  }

  /** Jedis would copy each array, unless it is handed over as a {@link Rawable}. */
  private static CommandArguments add(CommandArguments command, List<byte[]> words) {
    for (byte[] word : words) {
      command.add((Rawable) () -> word);
    }
    return command;
  }

  private static IOException unwrap(JedisConnectionException e) {
    return e.getCause() instanceof IOException cause ? cause : new IOException(e.getMessage(), e);
  }
}
