package dev.keystamp.spi.inspect;

/**
 * A key or an index key by the text that Redis has for it, such as {@code 42} for a {@code Long}
 * and {@code 42i} for an {@code Integer}. It may hold control characters.
 */
public record StoredKey(String text) {}
