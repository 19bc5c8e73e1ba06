package dev.keystamp.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.config.ConnectionSettings.Address;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/** Redis's protocol over one wire. One thread may read while another writes. */
final class Connection {
  private static final int BUFFER_BYTES = 16 * 1024;
  private static final byte[] EVAL = Protocol.Command.EVAL.getRaw();
  private static final byte[] EVALSHA = Protocol.Command.EVALSHA.getRaw();

  final Address address;
  final Wire wire;
  private final RedisInputStream in;
  private final RedisOutputStream out;

  Connection(Address address, Wire wire, InputStream input, OutputStream output) {
    this.address = address;
    this.wire = wire;
    in = new RedisInputStream(input, BUFFER_BYTES);
    out = new RedisOutputStream(output, BUFFER_BYTES);
  }

  void finishBy(long deadline) {
    wire.readBy(deadline);
    wire.writeBy(deadline);
  }

  void write(String... words) throws IOException {
    write(Arrays.stream(words).map(word -> word.getBytes(UTF_8)).toList());
  }

  void write(List<byte[]> words) throws IOException {
    begin(words.size());
    words(words);
  }

  /** Writes a command; a script goes by its digest unless Redis needs its source. */
  void write(Command command, boolean withSource) throws IOException {
    if (command instanceof Command.Eval eval) {
      begin(3 + eval.keys().size() + eval.arguments().size());
      word(withSource ? EVAL : EVALSHA);
      word(withSource ? eval.script().source : eval.script().digest);
      word(Protocol.toByteArray(eval.keys().size()));
      words(eval.keys());
      words(eval.arguments());
    } else {
      write(((Command.Plain) command).words());
    }
  }

  void flush() throws IOException {
    out.flush();
  }

  /** Reads a reply or a pushed message. An error comes back as an {@link ErrorReply}. */
  @SuppressWarnings("deprecation") // Its replacement is marked experimental.
  @Nullable Object read() throws IOException {
    try {
      return Protocol.read(in);
    } catch (JedisDataException e) {
      return ErrorReply.of(String.valueOf(e.getMessage()));
    } catch (JedisConnectionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getMessage(), e);
    }
  }

  /** Runs one of the transport's own commands, which only a wrong set-up makes Redis refuse. */
  @Nullable Object ask(String... words) throws IOException {
    write(words);
    flush();
    Object reply = read();
    if (reply instanceof ErrorReply error) {
      throw error.toSetupFailure(address);
    }
    return reply;
  }

  /** Asks the server whether it is a master. */
  boolean isMaster() throws IOException {
    return Replies.field(ask("HELLO", "2"), "role").equals("master");
  }

  /** Waits at most this long for a reply to begin. */
  boolean awaitReply(long millis) throws IOException {
    return in.available() > 0 || wire.awaitInput(millis);
  }

  void close() {
    wire.close();
  }

  private void begin(int words) throws IOException {
    out.write(Protocol.ASTERISK_BYTE);
    out.writeIntCrLf(words);
  }

  private void words(List<byte[]> words) throws IOException {
    for (byte[] word : words) {
      word(word);
    }
  }

  private void word(byte[] word) throws IOException {
    out.write(Protocol.DOLLAR_BYTE);
    out.writeIntCrLf(word.length);
    out.write(word);
    out.writeCrLf();
  }
}
