package dev.keystamp.internal.codec.reflect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Externalizable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.zip.CRC32;

/** Digests of everything in a class that decides what its stored bytes mean. */
public final class Fingerprints {
  private static final ClassCache<Integer> KNOWN = new ClassCache<>(Fingerprints::digest);

  private Fingerprints() {}

  public static int of(Class<?> type) {
    return KNOWN.get(type);
  }

  public static int checksum(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(UTF_8));
    return (int) crc.getValue();
  }

  private static int digest(Class<?> type) {
    StringBuilder shape = new StringBuilder(type.getName());
    if (type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        shape.append(',').append(((Enum<?>) constant).name());
      }
      return checksum(shape.toString());
    }
    shape.append(Externalizable.class.isAssignableFrom(type) ? "!" : "");
    for (Class<?> level : Classes.hierarchy(type)) {
      shape.append('/').append(serialVersion(level));
      shape.append(SerialHooks.writeObject(level) == null ? "" : "w");
      shape.append(SerialHooks.readObject(level) == null ? "" : "r");
      for (Field field : Classes.storedFields(level)) {
        shape.append(';').append(field.getName());
        shape.append(':').append(field.getGenericType().getTypeName());
      }
    }
    return checksum(shape.toString());
  }

  private static String serialVersion(Class<?> level) {
    try {
      Field field = level.getDeclaredField("serialVersionUID");
      boolean readable = Modifier.isStatic(field.getModifiers()) && field.trySetAccessible();
      return readable ? String.valueOf(field.get(null)) : "";
    } catch (NoSuchFieldException | IllegalAccessException e) {
      return "";
    }
  }
}
