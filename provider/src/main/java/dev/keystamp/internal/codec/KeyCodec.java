package dev.keystamp.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.codec.fault.Fault;
import dev.keystamp.internal.codec.guard.ClassGuard;
import dev.keystamp.internal.codec.key.KeyFitting;
import dev.keystamp.internal.codec.key.KeyMappers;
import dev.keystamp.internal.codec.key.KeyReader;
import dev.keystamp.internal.codec.key.KeyWriter;

/**
 * Turns keys into bytes and back. Equal keys give equal bytes in every JVM, and unequal keys never
 * do. The bytes are readable UTF-8 text and hold no fingerprint, so that two versions of an
 * application keep invalidating each other's entries.
 *
 * <p>A codec is thread-safe and re-entrant.
 */
public final class KeyCodec {
  /** In front of a key that is not a number, a UUID or a string. */
  private static final char STRUCTURED = '#';

  private final ClassGuard guard;
  private final KeyMappers mappers;

  /** Creates a codec. */
  public KeyCodec(CodecOptions options) {
    guard = new ClassGuard(options.loader(), options.allowedClasses());
    mappers = new KeyMappers(options.loader());
  }

  /**
   * Returns the key's bytes, which are never empty.
   *
   * @throws NotCacheableException if equal keys of this kind cannot be recognised from their
   *     content
   */
  public byte[] encode(Object key) {
    if (key instanceof Long number) {
      return number.toString().getBytes(ISO_8859_1);
    }
    try {
      byte[] bytes = textOf(key).getBytes(UTF_8);
      KeyWriter.checkLength(bytes.length);
      return bytes;
    } catch (ReflectiveOperationException | RuntimeException | StackOverflowError e) {
      throw Fault.of(e).refusal("key", key);
    }
  }

  private String textOf(Object key) throws ReflectiveOperationException {
    if (key instanceof String text && isBare(text)) {
      return text;
    }
    if (key instanceof KeyText stored) {
      return stored.text();
    }
    String text = new KeyWriter(guard, mappers).textOf(key);
    return announcesItself(text.charAt(0)) ? text : STRUCTURED + text;
  }

  /** Returns a key that equals the encoded one. */
  public Object decode(byte[] bytes) throws UndecodableException {
    return decode(bytes, Object.class);
  }

  /**
   * Returns a key that equals the encoded one and is an instance of the cache's key type. That
   * matters where equal keys have several classes, as lists and dates do.
   */
  public Object decode(byte[] bytes, Class<?> declaredType) throws UndecodableException {
    try {
      KeyWriter.checkLength(bytes.length);
      String text = new String(bytes, UTF_8);
      char first = text.charAt(0);
      if (first == STRUCTURED || announcesItself(first)) {
        return new KeyReader(guard, mappers, text, first == STRUCTURED ? 1 : 0)
            .readRoot(declaredType);
      }
      return KeyFitting.fit(text, declaredType);
    } catch (ReflectiveOperationException
        | RuntimeException
        | StackOverflowError
        | LinkageError e) {
      throw UndecodableException.of(e);
    }
  }

  /** Whether a number, a quoted string or a UUID starts this way. */
  private static boolean announcesItself(char first) {
    return KeyReader.startsNumber(first) || first == '\'' || first == '@';
  }

  private static boolean isBare(String text) {
    if (text.isEmpty() || text.charAt(0) == STRUCTURED || announcesItself(text.charAt(0))) {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      if (KeyWriter.isLoneSurrogate(text, i)) {
        return false;
      }
    }
    return true;
  }
}
