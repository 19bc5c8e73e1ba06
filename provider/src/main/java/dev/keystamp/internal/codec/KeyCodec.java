package dev.keystamp.internal.codec;

import java.util.HexFormat;

/** Turns keys into bytes and back. */
public final class KeyCodec {
  private final ValueCodec values;

  public KeyCodec(CodecOptions options) {
    values = new ValueCodec(options);
  }

  public byte[] encode(Object key) {
    return values.encode(key);
  }

  public Object decode(byte[] bytes) throws UndecodableException {
    return decode(bytes, Object.class);
  }

  /** Prefer this form: it gives a key of the cache's declared key type. */
  public Object decode(byte[] bytes, Class<?> declaredType) throws UndecodableException {
    return values.decode(bytes, 0, bytes.length, declaredType);
  }

  public static String describe(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
