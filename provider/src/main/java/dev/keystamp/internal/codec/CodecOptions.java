package dev.keystamp.internal.codec;

import java.util.List;

/**
 * What a codec needs to know about its cache.
 *
 * @param loader finds the classes named in stored bytes
 * @param allowedClasses class names and {@code pkg.*} or {@code pkg.**} patterns; when empty, only
 *     the default guards apply
 * @param compressAbove payloads longer than this many bytes are compressed
 */
public record CodecOptions(ClassLoader loader, List<String> allowedClasses, int compressAbove) {
  /** Freezes the list, so that options can be compared and shared. */
  public CodecOptions {
    allowedClasses = List.copyOf(allowedClasses);
  }
}
