package dev.keystamp.internal.codec.value.hooks;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.value.fields.StoredField;
import dev.keystamp.internal.codec.value.graph.ValueOutput;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stream that one call of {@code writeObject} or {@code writeExternal} writes to. */
final class HookOutput extends ObjectOutputStream {
  private final ValueOutput out;
  private final HookedSerializer.Level level;
  private final Object owner;
  private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
  private final DataOutputStream data = new DataOutputStream(pending);
  private final Map<String, @Nullable Object> named = new LinkedHashMap<>();

  HookOutput(ValueOutput out, HookedSerializer.Level level, Object owner) throws IOException {
    this.out = out;
    this.level = level;
    this.owner = owner;
  }

  void end() {
    begin(HookedSerializer.Item.END);
  }

  @SuppressWarnings("EnumOrdinal")
  private void begin(HookedSerializer.Item item) {
    if (pending.size() > 0) {
      out.writeByte(HookedSerializer.Item.DATA.ordinal());
      out.writeBlock(pending.toByteArray());
      pending.reset();
    }
    out.writeByte(item.ordinal());
  }

  @Override
  protected void writeObjectOverride(@Nullable Object object) {
    begin(HookedSerializer.Item.OBJECT);
    out.writeValue(object, DeclaredType.ANY);
  }

  @Override
  public void writeUnshared(@Nullable Object object) {
    writeObjectOverride(object);
  }

  @Override
  public void defaultWriteObject() {
    begin(HookedSerializer.Item.FIELDS);
    try {
      for (StoredField stored : level.fields()) {
        stored.write(out, owner);
      }
    } catch (IllegalAccessException e) {
      throw Fault.of(e);
    }
  }

  @Override
  public PutField putFields() {
    return new FieldSink();
  }

  @Override
  public void writeFields() {
    begin(HookedSerializer.Item.NAMED_FIELDS);
    out.writeCount(named.size());
    named.forEach(
        (name, value) -> {
          out.writeText(name);
          out.writeValue(value, DeclaredType.ANY);
        });
  }

  @Override
  public void write(int value) throws IOException {
    data.write(value);
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    data.write(bytes);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    data.write(bytes, offset, length);
  }

  @Override
  public void writeBoolean(boolean value) throws IOException {
    data.writeBoolean(value);
  }

  @Override
  public void writeByte(int value) throws IOException {
    data.writeByte(value);
  }

  @Override
  public void writeShort(int value) throws IOException {
    data.writeShort(value);
  }

  @Override
  public void writeChar(int value) throws IOException {
    data.writeChar(value);
  }

  @Override
  public void writeInt(int value) throws IOException {
    data.writeInt(value);
  }

  @Override
  public void writeLong(long value) throws IOException {
    data.writeLong(value);
  }

  @Override
  public void writeFloat(float value) throws IOException {
    data.writeFloat(value);
  }

  @Override
  public void writeDouble(double value) throws IOException {
    data.writeDouble(value);
  }

  @Override
  public void writeBytes(String text) throws IOException {
    data.writeBytes(text);
  }

  @Override
  public void writeChars(String text) throws IOException {
    data.writeChars(text);
  }

  @Override
  public void writeUTF(String text) throws IOException {
    data.writeUTF(text);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}

  private final class FieldSink extends PutField {
    @Override
    public void put(String name, boolean value) {
      named.put(name, value);
    }

    @Override
    public void put(String name, byte value) {
      named.put(name, value);
    }

    @Override
    public void put(String name, char value) {
      named.put(name, value);
    }

    @Override
    public void put(String name, short value) {
      named.put(name, value);
    }

    @Override
    public void put(String name, int value) {
      named.put(name, value);
    }

    @Override
    public void put(String name, long value) {
      named.put(name, value);
    }

    @Override
    public void put(String name, float value) {
      named.put(name, value);
    }

    @Override
    public void put(String name, double value) {
      named.put(name, value);
    }

    @Override
    public void put(String name, @Nullable Object value) {
      named.put(name, value);
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract, so it must be implemented.
    public void write(ObjectOutput ignored) {
      writeFields();
    }
  }
}
