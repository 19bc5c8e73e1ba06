package dev.keystamp.internal.store.layout;

import static java.nio.charset.StandardCharsets.UTF_8;

/** An index as Redis knows it. Indexes that differ in any component share nothing. */
public record IndexName(String name, boolean unique, boolean ignoresCase) {

  /** Whether an index key, given without its partition's stem, belongs to a unique index. */
  public static boolean isUnique(byte[] indexKey) {
    return indexKey.length > 0
        && (indexKey[0] == Format.UNIQUE || indexKey[0] == Format.UNIQUE_IGNORING_CASE);
  }

  /** Whether a bookkeeping key with this name is the set of a non-unique index key. */
  public static boolean isGroup(byte[] name) {
    return name.length > 2 && name[1] == ':' && (name[0] == 'g' || name[0] == 'G');
  }

  /** The index that an index key belongs to. Its {@link #keyPrefix} is followed by the value. */
  public static IndexName of(byte[] indexKey) {
    String text = new String(indexKey, UTF_8);
    return parse(text.substring(0, text.indexOf(':', 2)));
  }

  static IndexName parse(String text) {
    char kind = text.charAt(0);
    return new IndexName(
        Layout.unescape(text.substring(2)), kind == 'u' || kind == 'U', kind == 'U' || kind == 'G');
  }

  /** The start of this index's keys, which an encoded value completes. */
  public byte[] keyPrefix() {
    return Bytes.of(text() + ":");
  }

  /** This index as an item of a control record's list. */
  public byte[] listed() {
    return Bytes.of(text() + ",");
  }

  private String text() {
    char kind = unique ? 'u' : 'g';
    return (ignoresCase ? Character.toUpperCase(kind) : kind) + ":" + Layout.escape(name);
  }
}
