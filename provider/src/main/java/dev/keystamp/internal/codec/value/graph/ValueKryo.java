package dev.keystamp.internal.codec.value.graph;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Registration;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.SerializerFactory;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.util.DefaultInstantiatorStrategy;
import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.fault.Limits;
import dev.keystamp.internal.codec.guard.ClassGuard;
import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objenesis.strategy.StdInstantiatorStrategy;

/**
 * The Kryo that writes and reads every value, and that users' serializers are given.
 *
 * <p>It orders an object's parts itself. Kryo would write a class, then a marker or a reference,
 * then the contents; the stored format has a reference instead of the class, and no marker. For
 * that reason Kryo's references are off, and objects are numbered by the streams.
 */
@SuppressWarnings("rawtypes") // Kryo's own signatures are raw.
public final class ValueKryo extends Kryo implements AutoCloseable {
  private static final int LARGEST_BUFFER_KEPT = 32 << 10;

  final GuardedClassResolver classes;
  final ClassGuard guard;

  /** Null while Kryo's constructor adds its default serializers, which are not wanted. */
  private final KryoPool pool;

  private final AtomicBoolean borrowed = new AtomicBoolean(true);
  private volatile boolean spoiled;
  private boolean lent;
  private int others;
  private byte[] buffer = new byte[256];

  ValueKryo(KryoPool pool) {
    super(new GuardedClassResolver(pool), null);
    this.pool = pool;
    classes = (GuardedClassResolver) getClassResolver();
    guard = pool.guard;
    setClassLoader(pool.loader);
    setRegistrationRequired(false);
    setMaxDepth(Limits.CALLER_DEPTH);
    setInstantiatorStrategy(new DefaultInstantiatorStrategy(new StdInstantiatorStrategy()));
    setDefaultSerializer(pool.serializers);
    pool.customizers.forEach(customizer -> customizer.customize(this));
    // The stored format rests on these two, whatever a customizer has set.
    setDefaultSerializer(pool.serializers);
    setReferences(false);
  }

  /**
   * Returns a stream that holds the value, and is valid until this Kryo is closed.
   *
   * @param depth how deeply this thread's stack can nest objects
   */
  public ValueOutput encode(Object value, int depth) {
    ValueOutput out = new ValueOutput(this, buffer, depth);
    if (depth > Limits.CALLER_DEPTH) {
      out.writeByte(Tag.DEEP);
      out.writeInt(0);
      writeClassAndObject(out, value);
      ByteBuffer.wrap(out.getBuffer()).putInt(1, out.deepest());
    } else {
      writeClassAndObject(out, value);
    }
    if (out.needsTrial()) {
      Class<?> type = value.getClass();
      Class<?> holder = guard.mayRetain(type) || type.isHidden() ? Object.class : type;
      decode(out.getBuffer(), 0, out.position(), holder, out);
    }
    if (out.getBuffer() != buffer && out.getBuffer().length <= LARGEST_BUFFER_KEPT) {
      buffer = out.getBuffer();
    }
    return out;
  }

  /** Returns the one value, of the declared type, that the bytes hold. */
  public Object decode(byte[] bytes, int offset, int length, Class<?> declaredType) {
    return decode(bytes, offset, length, declaredType, null);
  }

  private Object decode(
      byte[] bytes, int offset, int length, Class<?> declaredType, @Nullable ValueOutput onTrial) {
    DeclaredType declared = new DeclaredType(Classes.boxed(declaredType), null, null);
    ValueInput in = new ValueInput(this, bytes, offset, length, false);
    Object value = in.complete(read(in, declared));
    if (onTrial != null) {
      onTrial.inspect(in);
    } else if (in.wasRehearsal()) {
      ValueInput again = new ValueInput(this, bytes, offset, length, true);
      return again.complete(read(again, declared));
    }
    return value;
  }

  @Override
  public void writeClassAndObject(Output output, @Nullable Object object) {
    ValueOutput.of(output).writeValue(object, DeclaredType.ANY);
  }

  @Override
  public @Nullable Object readClassAndObject(Input input) {
    return ValueInput.of(input).readValue(DeclaredType.ANY);
  }

  /** Kryo's own would also reset the graph context, on which a serializer's bytes can depend. */
  @Override
  public @Nullable Registration writeClass(Output output, @Nullable Class type) {
    return classes.writeClass(output, type);
  }

  @Override
  public @Nullable Registration readClass(Input input) {
    return classes.readClass(input);
  }

  void write(ValueOutput out, @Nullable Object value, DeclaredType declared) {
    if (value == null) {
      out.writeByte(Tag.NULL);
    } else if (value instanceof String text && declared.raw().isInstance(text)) {
      out.writeByte(Tag.STRING);
      out.writeText(text);
    } else {
      try {
        StoredSerializer serializer = classes.serializerFor(value.getClass());
        if (serializer.replacer() == null) {
          write(out, value, serializer, declared, false);
        } else {
          out.standIns().write(value, serializer, declared);
        }
      } catch (Throwable e) {
        throw Fault.of(e);
      }
    }
  }

  /** Writes the object itself. Nothing inside a stand-in may refer back to it. */
  void write(
      ValueOutput out,
      Object value,
      StoredSerializer serializer,
      DeclaredType declared,
      boolean standIn)
      throws Throwable {
    Class<?> holder = declared.raw();
    if (holder != serializer.type
        && !holder.isAssignableFrom(serializer.type)
        && !(Classes.holdsLambda(holder, serializer.type) && holder.isInstance(value))) {
      throw Fault.misplaced(serializer.type, holder);
    }
    if (!serializer.tracked) {
      classes.writeTag(out, serializer, holder);
      serializer.write(out, value, declared, Tag.UNNUMBERED);
    } else if (!out.writeReference(value)) {
      StoredSerializer chosen = serializer;
      if (serializer.tag == Tag.NAMED && !standIn) {
        ConstantSerializer constants = serializer.constants(pool.serializers);
        if (constants.keeps(value)) {
          out.writeByte(Tag.CONSTANT);
          chosen = constants;
        }
      }
      classes.writeTag(out, serializer, holder);
      int number = out.enter(value);
      chosen.write(out, value, declared, standIn ? Tag.UNNUMBERED : number);
      out.leave(number);
    }
  }

  @Nullable Object read(ValueInput in, DeclaredType declared) {
    int tag = in.readUnsigned();
    Class<?> holder = declared.raw();
    Object value;
    try {
      value =
          switch (tag) {
            case Tag.NULL -> null;
            case Tag.STRING -> in.readText();
            case Tag.REFERENCE -> in.readReference();
            case Tag.STAND_IN -> StandIns.read(in, holder);
            case Tag.CONSTANT -> readConstant(in, declared);
            default -> in.readContents(classes.readTagged(in, tag, holder), declared);
          };
    } catch (Throwable e) {
      throw Fault.of(e);
    }
    if (value != null && !holder.isInstance(value)) {
      throw Fault.misplaced(value.getClass(), holder);
    }
    return value;
  }

  private @Nullable Object readConstant(ValueInput in, DeclaredType declared) throws Throwable {
    StoredSerializer serializer = classes.readTagged(in, in.readUnsigned(), declared.raw());
    return in.readContents(serializer.constants(pool.serializers), declared);
  }

  /**
   * Runs a user's serializer. Kryo keeps generics and a context for one graph at a time, so another
   * such serializer further down in the same value gets another Kryo.
   */
  @Nullable Object lend(Function<Kryo, @Nullable Object> serializer) {
    if (lent) {
      if (others == Limits.CALLER_DEPTH) {
        throw Fault.corrupt(
            "it nests more than " + others + " objects that have a Kryo serializer");
      }
      others++;
      try (ValueKryo other = pool.borrow()) {
        return other.lend(serializer);
      } finally {
        others--;
      }
    }
    lent = true;
    Object result = serializer.apply(this);
    reset();
    lent = false;
    return result;
  }

  boolean tryBorrow() {
    return borrowed.compareAndSet(false, true);
  }

  /** Whether a user's serializer has failed, which may have left it in any state. */
  boolean isSpoiled() {
    return spoiled;
  }

  /** Gives this Kryo back to its pool. */
  @Override
  public void close() {
    if (lent) {
      spoiled = true;
    } else {
      borrowed.setRelease(false);
    }
  }

  @Override
  public void addDefaultSerializer(Class type, Serializer serializer) {
    if (pool != null) {
      super.addDefaultSerializer(type, serializer);
    }
  }

  @Override
  public void addDefaultSerializer(Class type, Class<? extends Serializer> serializer) {
    if (pool != null) {
      super.addDefaultSerializer(type, serializer);
    }
  }

  @Override
  public void addDefaultSerializer(Class type, SerializerFactory factory) {
    if (pool != null) {
      super.addDefaultSerializer(type, factory);
    }
  }

  /** Stored bytes would change their meaning if annotations began to count. */
  @Override
  protected @Nullable Serializer getDefaultSerializerForAnnotatedType(Class type) {
    return null;
  }
}
