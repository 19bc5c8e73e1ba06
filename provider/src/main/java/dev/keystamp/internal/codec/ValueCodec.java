package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.io.Input;
import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.fault.Limits;
import dev.keystamp.internal.codec.guard.ClassGuard;
import dev.keystamp.internal.codec.value.Compression;
import dev.keystamp.internal.codec.value.DeepStack;
import dev.keystamp.internal.codec.value.Immutability;
import dev.keystamp.internal.codec.value.Likeness;
import dev.keystamp.internal.codec.value.SerializerChoice;
import dev.keystamp.internal.codec.value.fields.Copier;
import dev.keystamp.internal.codec.value.graph.KryoPool;
import dev.keystamp.internal.codec.value.graph.Tag;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import dev.keystamp.internal.codec.value.graph.ValueKryo;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import dev.keystamp.internal.codec.value.jdk.JdkType;
import java.util.Objects;

/**
 * Turns values into payloads and back. What comes back equals what went in, or encoding refuses;
 * bytes from another shape of a class are never read into this one.
 *
 * <p>A codec is thread-safe and re-entrant. It keeps no class that its loader does not keep anyway.
 */
public final class ValueCodec {
  private static final int STACK_GROWTH = 32;

  private final KryoPool kryos;
  private final Copier copier;
  private final int compressAbove;

  /** Creates a codec and looks up the loader's {@link KryoCustomizer}s. */
  public ValueCodec(CodecOptions options) {
    ClassGuard guard = new ClassGuard(options.loader(), options.allowedClasses());
    kryos = new KryoPool(options.loader(), guard, new SerializerChoice());
    copier = new Copier(kryos, Immutability::holds);
    compressAbove = options.compressAbove();
  }

  /**
   * Returns the value's payload, which is never empty.
   *
   * @throws NotCacheableException if the value cannot be stored; the message names the class and
   *     field
   */
  public byte[] encode(Object value) {
    try {
      return encode(value, Limits.CALLER_DEPTH);
    } catch (RuntimeException | StackOverflowError e) {
      return encodeDeep(value, Fault.of(e), Limits.CALLER_DEPTH);
    }
  }

  private byte[] encode(Object value, int depth) {
    try (ValueKryo kryo = kryos.borrow()) {
      ValueOutput out = kryo.encode(value, depth);
      int length = out.position();
      return length > compressAbove ? Compression.shrink(out.getBuffer(), length) : out.toBytes();
    }
  }

  /** Starts again on a larger stack, if the one before was what stood in the way. */
  private byte[] encodeDeep(Object value, Fault fault, int tried) {
    if (!fault.isTooDeep() || tried == Limits.VALUE_DEPTH) {
      throw fault.refusal("value", value);
    }
    int depth = Math.min(tried * STACK_GROWTH, Limits.VALUE_DEPTH);
    try {
      return DeepStack.run(depth, () -> encode(value, depth));
    } catch (Fault again) {
      return encodeDeep(value, again, depth);
    }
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
        return decodePlain(plain, 0, plain.length, declaredType);
      }
      return decodePlain(buffer, offset, length, declaredType);
    } catch (RuntimeException | StackOverflowError e) {
      throw UndecodableException.of(e);
    }
  }

  private Object decodePlain(byte[] buffer, int offset, int length, Class<?> declaredType) {
    int depth = ValueInput.depthOf(buffer, offset, length);
    return depth > Limits.CALLER_DEPTH
        ? DeepStack.run(depth, () -> decodeHere(buffer, offset, length, declaredType))
        : decodeHere(buffer, offset, length, declaredType);
  }

  private Object decodeHere(byte[] buffer, int offset, int length, Class<?> declaredType) {
    try (ValueKryo kryo = kryos.borrow()) {
      return kryo.decode(buffer, offset, length, declaredType);
    }
  }

  /**
   * Whether two decoded values hold the same, whatever their {@code equals} looks at. The order of
   * sets and maps does not count, nor which instances are shared. When in doubt, the answer is yes.
   */
  public static boolean sameContent(Object one, Object other) {
    return Likeness.holds(one, other);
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
      if (tag == Tag.DEEP) {
        in.skip(Integer.BYTES);
        tag = in.readVarInt(true);
      }
      if (tag == Tag.CONSTANT) {
        tag = in.readVarInt(true);
      }
      if (tag == Tag.STAND_IN) {
        return nameAt(in, in.readVarInt(true) - Tag.TEXT_LATIN);
      }
      if (tag != Tag.NAMED) {
        return JdkType.serializerOf(tag).type.getTypeName();
      }
      in.skip(Integer.BYTES);
      return nameAt(in, in.readVarInt(true));
    } catch (RuntimeException e) {
      return "(unreadable)";
    }
  }

  private static String nameAt(Input in, int length) {
    Objects.checkFromIndexSize(in.position(), length, in.limit());
    return Printable.of(new String(in.getBuffer(), in.position(), length, UTF_8));
  }

  private static boolean isCompressed(byte[] buffer, int offset, int length) {
    return length > 1 && buffer[offset] == Tag.COMPRESSED;
  }
}
