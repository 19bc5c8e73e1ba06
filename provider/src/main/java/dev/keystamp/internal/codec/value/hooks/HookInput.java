package dev.keystamp.internal.codec.value.hooks;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.fields.StoredField;
import dev.keystamp.internal.codec.value.graph.ValueInput;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectInputValidation;
import java.io.ObjectStreamClass;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stream that one call of {@code readObject} or {@code readExternal} reads from. */
final class HookInput extends ObjectInputStream {
  private static final List<HookedSerializer.Item> ITEMS = List.of(HookedSerializer.Item.values());

  private record Written(@Nullable Object object) {}

  private final HookedSerializer.Level level;
  private final Object owner;
  private final ValueInput in;
  private final Map<String, @Nullable Object> fields = new HashMap<>();

  /** Objects and blocks of data, in the order written. */
  private final Deque<Object> items = new ArrayDeque<>();

  private HookInput(HookedSerializer.Level level, Object owner, ValueInput in) throws IOException {
    this.level = level;
    this.owner = owner;
    this.in = in;
  }

  /** Takes in all that was written, so that a hook which reads less shifts nothing. */
  static HookInput reading(ValueInput in, HookedSerializer.Level level, Object owner)
      throws IOException {
    HookInput stream = new HookInput(level, owner, in);
    while (true) {
      switch (ITEMS.get(in.readByte())) {
        case FIELDS -> {
          for (StoredField stored : level.fields()) {
            stream.fields.put(stored.field().getName(), stored.read(in));
          }
        }
        case NAMED_FIELDS -> {
          for (int left = in.readCount(); left > 0; left--) {
            stream.fields.put(in.readRequiredText(), in.readValue(DeclaredType.ANY));
          }
        }
        case OBJECT -> stream.items.add(new Written(in.readValue(DeclaredType.ANY)));
        case DATA -> stream.items.add(dataOf(in.readBlock()));
        default -> {
          return stream;
        }
      }
    }
  }

  private static DataInputStream dataOf(byte[] bytes) {
    return new DataInputStream(new ByteArrayInputStream(bytes));
  }

  private DataInputStream data() {
    return items.peek() instanceof DataInputStream block ? block : dataOf(new byte[0]);
  }

  @Override
  protected @Nullable Object readObjectOverride() throws IOException {
    if (items.peek() instanceof DataInputStream block && block.available() == 0) {
      items.remove();
    }
    if (items.poll() instanceof Written written) {
      return written.object();
    }
    throw new EOFException(level.type().getName() + " reads an object that it did not write");
  }

  @Override
  public @Nullable Object readUnshared() throws IOException {
    return readObjectOverride();
  }

  @Override
  public void defaultReadObject() {
    try {
      for (StoredField stored : level.fields()) {
        if (fields.containsKey(stored.field().getName())) {
          stored.field().set(owner, fields.get(stored.field().getName()));
        }
      }
    } catch (IllegalAccessException e) {
      throw Fault.of(e);
    }
  }

  @Override
  public GetField readFields() {
    return new FieldValues();
  }

  @Override
  public void registerValidation(ObjectInputValidation validation, int priority) {
    in.whenComplete(
        () -> {
          try {
            validation.validateObject();
          } catch (IOException e) {
            throw Fault.of(e);
          }
        });
  }

  @Override
  public int read() throws IOException {
    return data().read();
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    return data().read(bytes, offset, length);
  }

  @Override
  public int available() throws IOException {
    return data().available();
  }

  @Override
  public int skipBytes(int count) throws IOException {
    return data().skipBytes(count);
  }

  @Override
  public void readFully(byte[] bytes) throws IOException {
    data().readFully(bytes);
  }

  @Override
  public void readFully(byte[] bytes, int offset, int length) throws IOException {
    data().readFully(bytes, offset, length);
  }

  @Override
  public int readUnsignedByte() throws IOException {
    return data().readUnsignedByte();
  }

  @Override
  public int readUnsignedShort() throws IOException {
    return data().readUnsignedShort();
  }

  @Override
  public String readUTF() throws IOException {
    return data().readUTF();
  }

  @Override
  public boolean readBoolean() throws IOException {
    return data().readBoolean();
  }

  @Override
  public byte readByte() throws IOException {
    return data().readByte();
  }

  @Override
  public char readChar() throws IOException {
    return data().readChar();
  }

  @Override
  public short readShort() throws IOException {
    return data().readShort();
  }

  @Override
  public int readInt() throws IOException {
    return data().readInt();
  }

  @Override
  public long readLong() throws IOException {
    return data().readLong();
  }

  @Override
  public float readFloat() throws IOException {
    return data().readFloat();
  }

  @Override
  public double readDouble() throws IOException {
    return data().readDouble();
  }

  @Override
  @Deprecated
  public @Nullable String readLine() throws IOException {
    return data().readLine();
  }

  @Override
  public void close() {}

  private final class FieldValues extends GetField {
    @Override
    public ObjectStreamClass getObjectStreamClass() {
      return ObjectStreamClass.lookupAny(level.type());
    }

    @Override
    public boolean defaulted(String name) {
      return !fields.containsKey(name);
    }

    @Override
    public boolean get(String name, boolean otherwise) {
      return fields.get(name) instanceof Boolean value ? value : otherwise;
    }

    @Override
    public byte get(String name, byte otherwise) {
      return fields.get(name) instanceof Byte value ? value : otherwise;
    }

    @Override
    public char get(String name, char otherwise) {
      return fields.get(name) instanceof Character value ? value : otherwise;
    }

    @Override
    public short get(String name, short otherwise) {
      return fields.get(name) instanceof Short value ? value : otherwise;
    }

    @Override
    public int get(String name, int otherwise) {
      return fields.get(name) instanceof Integer value ? value : otherwise;
    }

    @Override
    public long get(String name, long otherwise) {
      return fields.get(name) instanceof Long value ? value : otherwise;
    }

    @Override
    public float get(String name, float otherwise) {
      return fields.get(name) instanceof Float value ? value : otherwise;
    }

    @Override
    public double get(String name, double otherwise) {
      return fields.get(name) instanceof Double value ? value : otherwise;
    }

    @Override
    public @Nullable Object get(String name, @Nullable Object otherwise) {
      return fields.getOrDefault(name, otherwise);
    }
  }
}
