package dev.keystamp.internal.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes that compare by content. Nobody changes the array. */
public final class Bytes implements Comparable<Bytes> {
  private final byte[] array;

  /** 0 until it is asked for, since a plain read never needs it. Threads may race on it. */
  private int hash;

  /** Wraps the array without copying it. */
  public Bytes(byte[] array) {
    this.array = array;
  }

  public static byte[] of(String text) {
    return text.getBytes(UTF_8);
  }

  /** The two arrays, one after the other. */
  public static byte[] join(byte[] head, byte[] tail) {
    byte[] joined = Arrays.copyOf(head, head.length + tail.length);
    System.arraycopy(tail, 0, joined, head.length, tail.length);
    return joined;
  }

  /** The wrapped array. */
  public byte[] array() {
    return array;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Bytes that && Arrays.equals(array, that.array);
  }

  @Override
  public int hashCode() {
    int known = hash;
    if (known == 0) {
      known = Arrays.hashCode(array);
      hash = known;
    }
    return known;
  }

  @Override
  public int compareTo(Bytes other) {
    return Arrays.compare(array, other.array);
  }
}
