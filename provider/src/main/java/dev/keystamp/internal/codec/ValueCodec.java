package dev.keystamp.internal.codec;

import java.io.*;
import javax.cache.CacheException;

/** Turns values into payloads and back. */
public final class ValueCodec {
  public ValueCodec(CodecOptions options) {}

  public byte[] encode(Object value) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    } catch (IOException e) {
      throw new CacheException(e);
    }
    return bytes.toByteArray();
  }

  public Object decode(byte[] buffer, int offset, int length, Class<?> declaredType)
      throws UndecodableException {
    try (var in = new ObjectInputStream(new ByteArrayInputStream(buffer, offset, length))) {
      return declaredType.cast(in.readObject());
    } catch (IOException | ClassNotFoundException | ClassCastException e) {
      throw new UndecodableException(UndecodableException.Reason.CORRUPT, e.toString());
    }
  }

  public static boolean isDeeplyImmutable(Object value) {
    return value instanceof String;
  }

  public static String describe(byte[] buffer, int offset, int length) {
    return length + " bytes";
  }
}
