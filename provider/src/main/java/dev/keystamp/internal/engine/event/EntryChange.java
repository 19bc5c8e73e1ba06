package dev.keystamp.internal.engine.event;

import dev.keystamp.internal.engine.entry.EntryCodec.Payload;
import dev.keystamp.internal.store.layout.RedisKey;
import org.jspecify.annotations.Nullable;

/**
 * A change for listeners.
 *
 * @param kind an {@link dev.keystamp.internal.store.layout.Event}
 */
public record EntryChange(
    int kind, RedisKey redisKey, @Nullable Payload value, @Nullable Payload old) {}
