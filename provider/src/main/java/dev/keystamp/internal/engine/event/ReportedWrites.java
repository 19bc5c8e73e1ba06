package dev.keystamp.internal.engine.event;

import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.engine.gateway.Gateway;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.Event;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Op;
import dev.keystamp.internal.store.op.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends operations that no step stands behind, and tells this JVM's listeners what they did. */
public final class ReportedWrites {
  private static final Logger LOG = LoggerFactory.getLogger(ReportedWrites.class);

  private final String cache;
  private final Gateway gateway;
  private final Listeners<?, ?> listeners;

  public ReportedWrites(String cache, Gateway gateway, Listeners<?, ?> listeners) {
    this.cache = cache;
    this.gateway = gateway;
    this.listeners = listeners;
  }

  /** Whether any listener is there to be told. */
  public boolean heard() {
    return listeners.any();
  }

  /** Whether an operation should show the record that it replaces. */
  public boolean wantOldValues() {
    return listeners.wantOldValues();
  }

  /**
   * Runs the operations.
   *
   * @param answered gets the replies before any listener runs
   * @return what a synchronous listener threw, or null
   */
  public @Nullable RuntimeException write(List<? extends Op> ops, Consumer<List<Reply>> answered) {
    if (!listeners.any()) {
      answered.accept(gateway.write(ops));
      return null;
    }
    List<RedisKey> keys = new ArrayList<>(ops.size());
    for (Op op : ops) {
      if (op instanceof Op.Changing change) {
        keys.add(change.key());
      }
    }
    List<EventOrder.KeyTurn> turns = listeners.takeTurns(keys.stream().distinct().toList());
    try {
      List<Reply> replies = gateway.write(ops);
      answered.accept(replies);
      List<EntryChange> changes = new ArrayList<>();
      for (int i = 0; i < ops.size(); i++) {
        if (ops.get(i) instanceof Op.Changing change && replies.get(i).applied()) {
          changeOf(change, replies.get(i)).ifPresent(changes::add);
        }
      }
      return listeners.tell(changes);
    } finally {
      turns.forEach(EventOrder.KeyTurn::end);
    }
  }

  /** The same where no call is there to throw a listener's failure, which is logged. */
  public List<Reply> writeUnattended(List<? extends Op> ops) {
    List<Reply> replies = new ArrayList<>(ops.size());
    RuntimeException broken = ops.isEmpty() ? null : write(ops, replies::addAll);
    if (broken != null) {
      LOG.warn("A listener of cache '{}' failed", cache, broken);
    }
    return replies;
  }

  private static Optional<EntryChange> changeOf(Op.Changing op, Reply reply) {
    Envelope.Body body = op.content().body();
    boolean existed = reply.notes(Reply.EXISTED);
    Payload old = existed ? Payload.of(reply.found()) : null;
    if (op.content().hasValue()) {
      Payload value = new Payload(body.bytes(), body.payloadAt());
      return Optional.of(
          new EntryChange(existed ? Event.UPDATED : Event.CREATED, op.key(), value, old));
    }
    return existed
        ? Optional.of(new EntryChange(Event.REMOVED, op.key(), null, old))
        : Optional.empty();
  }
}
