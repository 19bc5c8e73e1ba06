package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.io.Input;
import java.util.Objects;

/**
 * Turns values into payloads and back. What comes back equals what went in, or encoding refuses;
 * bytes from another shape of a class are never read into this one.
 *
 * <p>A codec is thread-safe and re-entrant. It keeps no buffers, and no class that its loader does
 * not keep anyway.
 */
public final class ValueCodec {
  private final Catalog catalog;
  private final Copier copier;
  private final int compressAbove;

  /** Creates a codec and looks up the loader's {@link KryoCustomizer}s. */
  public ValueCodec(CodecOptions options) {
    catalog = new Catalog(options);
    copier = new Copier(catalog);
    compressAbove = options.compressAbove();
  }

  /**
   * Returns the value's payload, which is never empty.
   *
   * @throws CacheException if the value cannot be stored; the message names the class and field
   */
  public byte[] encode(Object value) {
    GraphWriter out = new GraphWriter(catalog);
    try {
      out.writeValue(value, Declared.ANY);
      if (out.needsTrial()) {
        tryOut(out, value.getClass());
      }
    } catch (RuntimeException | StackOverflowError e) {
      throw Fault.of(e).refusal("value", value);
    }
    int length = out.position();
    return length > compressAbove ? Compression.shrink(out.getBuffer(), length) : out.toBytes();
  }

  private void tryOut(GraphWriter out, Class<?> type) {
    Class<?> holder = catalog.guard.mayRetain(type) || type.isHidden() ? Object.class : type;
    new GraphReader(catalog, out.getBuffer(), 0, out.position()).readRoot(holder);
  }

  /**
   * Returns a new copy of the value in part of a buffer, which is left unchanged.
   *
   * @param declaredType what the value must be an instance of
   */
  public Object decode(byte[] buffer, int offset, int length, Class<?> declaredType)
      throws UndecodableException {
    try {
      if (isCompressed(buffer, offset, length)) {
        byte[] plain = Compression.expand(buffer, offset, length);
        return new GraphReader(catalog, plain, 0, plain.length).readRoot(declaredType);
      }
      return new GraphReader(catalog, buffer, offset, length).readRoot(declaredType);
    } catch (RuntimeException | StackOverflowError e) {
      throw Fault.of(e).undecodable();
    }
  }

  /** Whether a decoded value can be copied, given a second one from the same bytes. */
  public boolean canCopy(Object value, Object twin) {
    return copier.suits(value, twin);
  }

  /**
   * Returns what decoding would, faster. Nobody may have changed the value since {@link #canCopy}.
   */
  public Object copy(Object value) {
    try {
      return Objects.requireNonNull(copier.copy(value));
    } catch (Throwable e) {
      throw Fault.of(e).refusal("value", value);
    }
  }

  /** Whether nothing reachable from the value can change. When in doubt, the answer is no. */
  public static boolean isDeeplyImmutable(Object value) {
    return Immutability.holds(value);
  }

  /** The size that a payload, which has been decoded before, has without compression. */
  public static int plainLength(byte[] buffer, int offset, int length) {
    return isCompressed(buffer, offset, length)
        ? new Input(buffer, offset + 1, length - 1).readVarInt(true)
        : length;
  }

  /** Returns the printable name of the stored value's class, without loading it. */
  public static String describe(byte[] buffer, int offset, int length) {
    try {
      Input in =
          isCompressed(buffer, offset, length)
              ? new Input(Compression.expand(buffer, offset, length))
              : new Input(buffer, offset, length);
      int tag = in.readVarInt(true);
      if (tag == Tag.STAND_IN) {
        return Printable.of(new String(in.readBytes(in.readVarInt(true) - Tag.TEXT_LATIN), UTF_8));
      }
      if (tag != Tag.NAMED) {
        return Plans.builtIn(tag).type.getTypeName();
      }
      in.skip(Integer.BYTES);
      return Printable.of(new String(in.readBytes(in.readVarInt(true)), UTF_8));
    } catch (RuntimeException e) {
      return "(unreadable)";
    }
  }

  private static boolean isCompressed(byte[] buffer, int offset, int length) {
    return length > 1 && buffer[offset] == Tag.COMPRESSED;
  }
}
