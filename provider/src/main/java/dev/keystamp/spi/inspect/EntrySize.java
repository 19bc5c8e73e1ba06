package dev.keystamp.spi.inspect;

/** An entry's key, and the size of its record without Redis's overhead. */
public record EntrySize(StoredKey key, long bytes) {}
