package dev.keystamp.internal.store.op;

import dev.keystamp.internal.store.layout.Envelope.Body;
import dev.keystamp.internal.store.layout.Life;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * What an operation stores.
 *
 * @param indexKeys the index keys that it names
 * @param life how long Redis keeps a new entry, in milliseconds or as a {@link Life}
 * @param updateLife the same for an entry that replaces a live one
 */
public record Content(Body body, List<byte[]> indexKeys, long life, long updateLife) {
  /** Stores nothing, so a write removes the entry. */
  public static final Content NONE = new Content(Body.NONE, List.of(), Life.KEEP);

  /** Content that lives as long whether or not it replaces an entry. */
  public Content(Body body, List<byte[]> indexKeys, long life) {
    this(body, indexKeys, life, life);
  }

  /** Whether it is a value, and not a marker or a name. */
  public boolean hasValue() {
    return body.payloadAt() < body.bytes().length;
  }

  static Content ofIndexKey(byte[] indexKey) {
    return new Content(new Body(0, indexKey, indexKey.length), List.of(indexKey), Life.KEEP);
  }

  static Content ofName(byte[] name) {
    return new Content(new Body(0, name, name.length), List.of(), Life.KEEP);
  }

  /** An id has 64 bits, which an operand has not. */
  static Content ofId(long id) {
    return ofName(ByteBuffer.allocate(Long.BYTES).putLong(id).array());
  }
}
