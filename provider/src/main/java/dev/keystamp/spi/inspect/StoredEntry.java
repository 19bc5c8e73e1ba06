package dev.keystamp.spi.inspect;

import dev.keystamp.spi.observe.CacheObserver.Undecodable;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that Redis has under one key.
 *
 * @param written when it was written, by Redis's clock
 * @param age how long ago that was
 * @param lifeLeft null if it never expires
 * @param bytes the size of the record
 * @param schemaHash the hash of its writer's {@code schema}, or 0 if that had none
 * @param lease the lease that is in force, if any
 * @param node the master that has it
 * @param content null if the record has no value
 */
public record StoredEntry(
    StoredKey key,
    EntryState state,
    long version,
    Instant written,
    Duration age,
    @Nullable Duration lifeLeft,
    int bytes,
    int schemaHash,
    List<IndexKey> indexKeys,
    @Nullable Lease lease,
    String node,
    @Nullable Content content) {

  /** One of the keys under which an index lists the entry. */
  public record IndexKey(String index, StoredKey key, boolean unique) {}

  /** Somebody's claim on the key. */
  public record Lease(Holder holder, Duration left) {}

  /** Who has a lease. */
  public enum Holder {
    /** An entry processor or a cache writer. */
    LOCK,
    LOAD,
    TRANSACTION
  }

  /** A record's value, or why it could not be decoded. */
  public sealed interface Content {
    /** What the bytes say of the value's class. */
    String className();
  }

  /** A value that was decoded. */
  public record Decoded(String className, Object value) implements Content {}

  /** A value that the manager's class loader and guards cannot decode. */
  public record NotDecoded(String className, Undecodable cause, String message)
      implements Content {}
}
