package dev.keystamp.internal.store.layout;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * How an encoded key is spelled in the name of a Redis key. It stands as it is, unless the server
 * would refuse that. So every key that a server has ever accepted keeps its name there.
 *
 * <p>Encoded keys are UTF-8, and the other spellings use bytes that UTF-8 never has.
 *
 * @param greedyTags whether a hash tag runs to a key's last closing brace, as in Redis Software
 * @param shortKeys whether keys have at most 4,096 bytes, as in ElastiCache Serverless
 */
public record Spelling(boolean greedyTags, boolean shortKeys) {
  /** For a server that takes any key. */
  public static final Spelling PLAIN = new Spelling(false, false);

  /** Leaves two bytes for the bookkeeping keys that are named after another key. */
  private static final int LONGEST_KEY = 4094;

  private static final byte BRACE = (byte) 0xFD;

  /** Whether any server would take this name as it is, after so many bytes. */
  public static boolean isHarmless(int before, byte[] name) {
    for (byte each : name) {
      if (each == '}') {
        return false;
      }
    }
    return before + name.length <= LONGEST_KEY;
  }

  /** Spells a name that comes after so many bytes. */
  public byte[] spell(int before, byte[] name) {
    if (shortKeys && before + name.length > LONGEST_KEY) {
      return Bytes.join(
          new byte[] {(byte) Format.DIGESTED}, Bytes.of(HexFormat.of().formatHex(sha256(name))));
    }
    return greedyTags ? swapped(name, (byte) '}', BRACE) : name;
  }

  /** Undoes {@link #spell}, except for a digest. */
  public static byte[] read(byte[] spelled) {
    return swapped(spelled, BRACE, (byte) '}');
  }

  /** The same for people, with a digest as {@code sha256:} and its digits. */
  public static byte[] shown(byte[] spelled) {
    return isDigest(spelled, 0)
        ? Bytes.join(Bytes.of("sha256:"), Arrays.copyOfRange(spelled, 1, spelled.length))
        : read(spelled);
  }

  static boolean isDigest(byte[] key, int nameAt) {
    return key.length > nameAt && key[nameAt] == (byte) Format.DIGESTED;
  }

  private static byte[] swapped(byte[] name, byte from, byte to) {
    byte[] copy = name.clone();
    for (int i = 0; i < copy.length; i++) {
      copy[i] = copy[i] == from ? to : copy[i];
    }
    return copy;
  }

  private static byte[] sha256(byte[] name) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(name);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK provides SHA-256", e);
    }
  }
}
