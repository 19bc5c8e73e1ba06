package dev.keystamp.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** A Lua script and the digest by which Redis knows it. */
public final class Script {
  private final byte[] source;
  private final byte[] digest;

  /** Takes the script's text. */
  public Script(String text) {
    source = text.getBytes(UTF_8);
    try {
      byte[] sha1 = MessageDigest.getInstance("SHA-1").digest(source);
      digest = HexFormat.of().formatHex(sha1).getBytes(UTF_8);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK provides SHA-1", e);
    }
  }

  /** The text's bytes, which the caller must not change. */
  public byte[] source() {
    return source;
  }

  /** The digest in hexadecimal, which the caller must not change. */
  public byte[] digest() {
    return digest;
  }
}
