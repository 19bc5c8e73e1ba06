package dev.keystamp.internal.codec.value.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.codec.reflect.Classes;
import dev.keystamp.internal.codec.reflect.DeclaredType;
import dev.keystamp.internal.codec.reflect.Fingerprints;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** The serializer of one class, with what the payload says of that class. Threads share it. */
public abstract class StoredSerializer extends TaggedSerializer {
  /** The class of what reading returns. */
  public final Class<?> type;

  /** The fixed tag of a built-in type, or {@link Tag#NAMED}. */
  public final int tag;

  /** Whether objects are numbered, so that shared references and cycles survive. */
  public final boolean tracked;

  public final int fingerprint;
  final byte[] name;

  /** Whether hashing an object visits all that it refers to. An entity's seldom does. */
  final boolean hashesContents;

  /** Made when first needed. A race only makes a second, equal one, whose fields are final. */
  private @Nullable ConstantSerializer constants;

  /** A class that the payload names. */
  protected StoredSerializer(Class<?> type, boolean tracked) {
    this(type, Tag.NAMED, tracked, Fingerprints.of(type));
  }

  protected StoredSerializer(Class<?> type, int tag, boolean tracked, int fingerprint) {
    this.type = type;
    this.tag = tag;
    this.tracked = tracked;
    this.fingerprint = fingerprint;
    this.hashesContents = type.isRecord() || type.isArray() || !Classes.isOpen(type);
    this.name = type.getName().getBytes(UTF_8);
  }

  /**
   * Writes the object's contents. It calls {@link ValueOutput#born} with {@code number} at the
   * point where reading has an instance; until then nothing may refer back to it.
   */
  public abstract void write(ValueOutput out, Object value, DeclaredType declared, int number)
      throws Throwable;

  public abstract @Nullable Object read(ValueInput in, DeclaredType declared, int number)
      throws Throwable;

  /** The class's {@code writeReplace}, if the writer has to call it. */
  public @Nullable Method replacer() {
    return null;
  }

  /** Whether the class, or this serializer, already decides which instance reading returns. */
  protected boolean keepsOwnConstants() {
    return false;
  }

  final ConstantSerializer constants(StoredSerializers rules) {
    ConstantSerializer known = constants;
    if (known == null) {
      known = new ConstantSerializer(this, rules);
      constants = known;
    }
    return known;
  }

  /** Whether reading may end in an object of another class. */
  public boolean resolves() {
    return false;
  }
}
