package dev.keystamp.internal.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keystamp.internal.transport.Transport;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * Names the keys of a cache: {@code prefix:cache:{tag}:key} for an entry, {@code
 * prefix:cache:{tag}#} for a partition's control record, and that name plus a suffix for its other
 * bookkeeping and its channels.
 */
public final class Layout {
  /**
   * The partitions of a cache on a cluster. No setting changes the number, so JVMs cannot disagree
   * about it. It divides evenly among 2, 3, 4, 6, 8, 12 or 24 masters.
   */
  public static final int CLUSTER_PARTITIONS = 24;

  private static final int SLOTS = 16384;
  private static final Pattern SPECIAL_IN_NAME = Pattern.compile("[%{}:,\\p{Cc}\\p{Cs}]");
  private static final Pattern SPECIAL_IN_PREFIX = Pattern.compile("[%{}\\p{Cc}\\p{Cs}]");
  private static final Pattern ESCAPE = Pattern.compile("%(?:u(\\p{XDigit}{4})|(\\p{XDigit}{2}))");
  private static final Pattern GLOB = Pattern.compile("[*?\\[\\]\\\\]");

  private static final Pattern AFTER_PREFIX = Pattern.compile("([^:{}]*):\\{[0-9a-z]+\\}[:#]");

  private final String root;
  private final int rootLength;
  private final int firstSlot;
  final Supplier<Dialect> dialect;

  /** The server's dialect may become known later. */
  public Layout(String prefix, String cache, Supplier<Dialect> dialect) {
    this.dialect = dialect;
    root = rootOf(prefix) + escape(cache) + ":";
    rootLength = root.getBytes(UTF_8).length;
    firstSlot = (int) (checksum(root.getBytes(UTF_8)) % SLOTS);
  }

  /** The start of every key under a prefix. */
  public static String rootOf(String prefix) {
    return escape(SPECIAL_IN_PREFIX, prefix) + ":";
  }

  /** The cache that a key in Redis belongs to, if it is one under exactly this prefix. */
  public static Optional<String> cacheOf(String prefix, byte[] key) {
    String text = new String(key, UTF_8);
    String start = rootOf(prefix);
    if (!text.startsWith(start)) {
      return Optional.empty();
    }
    Matcher rest = AFTER_PREFIX.matcher(text).region(start.length(), text.length());
    return rest.lookingAt() ? Optional.of(unescape(rest.group(1))) : Optional.empty();
  }

  /** Makes text match only itself in a pattern for SCAN. */
  public static String quoteGlob(String text) {
    return GLOB.matcher(text).replaceAll("\\\\$0");
  }

  /** Restores the name of a cache or index from its form in a key. */
  public static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            found -> {
              String digits = found.group(found.group(1) == null ? 2 : 1);
              return Matcher.quoteReplacement(String.valueOf((char) Integer.parseInt(digits, 16)));
            });
  }

  static String escape(String name) {
    return escape(SPECIAL_IN_NAME, name);
  }

  private static String escape(Pattern special, String text) {
    return special
        .matcher(text)
        .replaceAll(
            found -> {
              int c = found.group().charAt(0);
              return c < 256 ? String.format("%%%02X", c) : String.format("%%u%04X", c);
            });
  }

  /** Which of a cluster's partitions holds the entry with this encoded key. */
  public static int partitionOf(byte[] name, int count) {
    // A CRC is linear, so keys that follow a pattern need this multiplication to spread.
    return count == 1 ? 0 : (int) (((checksum(name) * 0x9E3779B97F4A7C15L) >>> 33) % count);
  }

  private static long checksum(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return crc.getValue();
  }

  /**
   * The hash slot of a partition. Slots are evenly spaced, from one that the cache's name picks.
   */
  public int slotOf(int partition) {
    return (firstSlot + partition * SLOTS / CLUSTER_PARTITIONS) % SLOTS;
  }

  /** The most bytes that a key has before its name, given that a tag has at most four. */
  public int longestStem() {
    return rootLength + 7;
  }

  /** What all keys of a partition start with. Its tag is the first number that gives its slot. */
  public String stemOf(int partition) {
    return root + "{" + Tags.forSlot(slotOf(partition)) + "}";
  }

  /** A key in this hash slot that belongs to no cache. */
  public static byte[] sharedKey(String prefix, int slot, String name) {
    return Bytes.of(rootOf(prefix) + "{" + Tags.forSlot(slot) + "}" + name);
  }

  /** Finds tags by trying numbers in base 36, and keeps all that it passes on the way. */
  private static final class Tags {
    private static final int[] FIRST = new int[SLOTS];
    private static int tried;

    static synchronized String forSlot(int slot) {
      while (FIRST[slot] == 0) {
        tried++;
        int reached = Transport.slotOf(Bytes.of(Integer.toString(tried, 36)));
        if (FIRST[reached] == 0) {
          FIRST[reached] = tried;
        }
      }
      return Integer.toString(FIRST[slot], 36);
    }
  }
}
