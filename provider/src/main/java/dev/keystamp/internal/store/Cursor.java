package dev.keystamp.internal.store;

import dev.keystamp.RedisAccessException;
import dev.keystamp.internal.store.layout.Bytes;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.transport.Call;
import dev.keystamp.internal.transport.Command;
import dev.keystamp.internal.transport.SingleCommand;
import dev.keystamp.internal.transport.SingleCommand.ServerReply;
import dev.keystamp.internal.transport.Transport;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A position in one node's or one index key's part of a walk.
 *
 * <p>Redis's cursors are places in one process's hash table, whose order is random. Another process
 * takes such a cursor without complaint and skips keys. So each reply notes who gave it, and a part
 * whose server has changed starts again.
 */
abstract class Cursor {
  static final byte[] COUNT = Bytes.of("COUNT");
  private static final byte[] START = Bytes.of("0");

  final Transport transport;
  byte[] position = START;
  private final int slot;
  private Server server;
  private List<Call<Command, ServerReply>> calls = List.of();

  Cursor(Transport transport, int slot) {
    this.transport = transport;
    this.slot = slot;
    this.server = new Server(transport.masterOf(slot), null);
  }

  /** The calls of the next step. */
  abstract List<Call<Command, ServerReply>> ask();

  /** Adds the keys of the first call's reply to the page, and tells whether more may follow. */
  abstract boolean take(@Nullable Object reply, List<RedisKey> page);

  /** The cursors that do this one's work from the start. */
  abstract List<? extends Cursor> restart();

  /** Whether all that it walks over is still on the node with this address. */
  boolean staysOn(String address) {
    return true;
  }

  /** Whether a failure only means that there is nothing to find. */
  boolean isEmptiness(RedisAccessException failure) {
    return false;
  }

  static Call<Command, ServerReply> call(int slot, byte[]... words) {
    return SingleCommand.call(slot, List.of(words));
  }

  final List<? extends Call<?, ?>> prepare() {
    calls = ask();
    return calls;
  }

  final @Nullable RedisAccessException failure() {
    return calls.stream()
        .<@Nullable RedisAccessException>map(Call::failure)
        .filter(failure -> failure != null && !isEmptiness(failure))
        .findFirst()
        .orElse(null);
  }

  /** Takes the step's replies, and returns the cursors that go on from here. */
  final List<? extends Cursor> advance(List<RedisKey> page) {
    if (calls.get(0).failure() != null) {
      return List.of();
    }
    ServerReply answer = calls.get(0).result();
    Server now = new Server(transport.masterOf(slot), answer.server());
    if (!now.surelyContinues(server) || !staysOn(now.address())) {
      return restart();
    }
    server = now;
    return take(answer.reply(), page) ? List.of(this) : List.of();
  }

  /** Moves on by a reply to {@code SCAN} or {@code ZSCAN}, and returns its items. */
  final List<?> scanned(@Nullable Object reply) {
    List<?> parts = (List<?>) Objects.requireNonNull(reply);
    position = (byte[]) parts.get(0);
    return (List<?>) parts.get(1);
  }

  /** After a scan's reply, whether that was its last. */
  final boolean atEnd() {
    return Arrays.equals(position, START);
  }
}
