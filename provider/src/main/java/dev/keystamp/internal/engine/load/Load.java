package dev.keystamp.internal.engine.load;

import dev.keystamp.internal.engine.entry.EntryCodec.Encoded;
import dev.keystamp.internal.engine.lease.Leases;
import dev.keystamp.internal.engine.read.Reading;
import dev.keystamp.internal.store.layout.Envelope;
import dev.keystamp.internal.store.layout.RedisKey;
import dev.keystamp.internal.store.op.Content;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One key on its way from a miss to a fill. One thread at a time has it. */
final class Load<K, V> {
  final K key;
  final RedisKey redisKey;

  /** The version of an entry that does not satisfy the caller, or 0. */
  long ignoredVersion;

  /** Null if its result cannot be stored. */
  @Nullable Basis basis;

  /** The lease for which other JVMs wait, if this load has it. */
  Leases.@Nullable HeldLease lease;

  /** Where this JVM's other callers wait, if this load runs for them too. */
  @Nullable SharedLoad shared;

  /** An expired value that may cover a failure. */
  @Nullable Envelope expired;

  /** Whether it is to replace a live entry. */
  boolean replaces;

  /** Whether it is meant to replace the entry, but has only a share in an older load's token. */
  boolean mayBeOvertaken;

  /** Whether storing it counts as a put, as frameworks' own caches count it. */
  boolean counted;

  /** The caller's result; null if there is no such row. */
  @Nullable V value;

  /** The version of a result that was found in Redis. */
  long version = Long.MAX_VALUE;

  /** The result as callers may share it; null if it has not been loaded or cannot be encoded. */
  @Nullable Encoded encoded;

  /** What is to be stored; null if only the lease is to be given up. */
  @Nullable Content content;

  /** Completes when Redis has answered, with whether it took the content. */
  final CompletableFuture<Boolean> stored = new CompletableFuture<>();

  Load(K key, RedisKey redisKey, long ignoredVersion) {
    this.key = key;
    this.redisKey = redisKey;
    this.ignoredVersion = ignoredVersion;
  }

  /** The entry that the reading saw, if any, does not satisfy the load. */
  Load(K key, Reading<V> reading) {
    this(key, reading.redisKey(), reading.version());
  }

  /** Roughly the memory that it keeps until it is sent. */
  int weight() {
    return 256
        + redisKey.bytes().array().length
        + (content == null ? 0 : content.body().bytes().length);
  }
}
