package dev.keystamp.internal.engine.entry;

import dev.keystamp.internal.codec.KeyCodec;
import dev.keystamp.internal.codec.ValueCodec;

/** The codecs that a manager's caches with equal codec settings share. */
public record Codecs(KeyCodec keys, ValueCodec values) {}
